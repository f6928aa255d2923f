/// The solid that a surface of triangles bounds.
#pragma once

#include <optional>
#include <vector>

#include "meshes/solids/box_tree.hpp"
#include "meshes/solids/solid.hpp"
#include "meshes/solids/surface.hpp"

namespace eddyline {

/// A point is inside if a ray from it leaves more or less often than it enters. So overlapping shells unite. If the
/// surface has rims, that must hold for most of the 2 D rays along the axes, which closes small holes.
class TriangleSolid : public Solid {
 public:
  /// In 2D the solid is the section at z = 0.
  TriangleSolid(Surface surface, int dimension);

  bool contains(const Vec3& point) const override;
  std::vector<std::uint8_t> contains_each(const GridLines& lines) const override;
  bool may_cut(const Bounds& region) const override;
  bool may_touch(const Bounds& region) const override;
  std::optional<Real> entry(const Vec3& start, int axis, Real end) const override;

  /// Whether the surface is within `distance` of the region, or perhaps within `distance + tolerance`.
  bool is_near(const Bounds& region, Real distance, Real tolerance) const;

  struct Hit {
    Real distance = 0;
    Vec3 normal{};
  };
  /// The nearest triangle on a ray with a unit direction, up to `length`.
  std::optional<Hit> first_hit(const Vec3& start, const Vec3& direction, Real length) const;

  /// In 2D it has only the triangles and edges that cross the section, and the section's bounds, length and area.
  const Surface& surface() const { return surface_; }

 private:
  /// The whole line along `axis` through the point.
  void pierce_all(const Vec3& point, int axis, std::vector<Piercing>& piercings) const;
  /// Lines along the first this many axes vote.
  int voting_axes() const { return surface_.rims.empty() ? 1 : dimension_; }
  /// Whether the lines along `axis` and later ones can still change the result of `count` votes.
  bool is_undecided(int count, int axis) const {
    return count <= voting_axes() && count + 2 * (voting_axes() - axis) > voting_axes();
  }

  Surface surface_;
  int dimension_;
  BoxTree tree_;
};

}  // namespace eddyline
