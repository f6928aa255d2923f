/// A bounding volume hierarchy of triangles.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "meshes/solids/triangle.hpp"
#include "meshes/unstructured/box_tree.hpp"

namespace eddyline {

/// A slender triangle at an angle to the axes fills little of its bounds. Such ones have a tree of their own, whose
/// nodes are also bounded by slabs along one of their triangles.
class TriangleTree {
 public:
  TriangleTree() = default;
  /// The `others` are numbered after the `triangles`.
  TriangleTree(std::span<const Triangle> triangles, std::span<const Triangle> others);

  /// As that of `BoxTree`. Triangles that have no point in `region` may be passed over.
  template <class Reaches, class Accepts>
  bool any_of(const Bounds& region, const Reaches& reaches, const Accepts& accepts) const {
    if (boxes_.any_of(reaches, accepts)) return true;
    for (std::size_t k = 0; k < bundles_.size();) {
      const Bundle& bundle = bundles_[k];
      const bool is_reached = reaches(bundle.bounds) && bundle.may_meet(region);
      if (is_reached && bundle.triangle != no_index && accepts(bundle.triangle)) return true;
      k = is_reached ? k + 1 : bundle.end;
    }
    return false;
  }

  template <class Visit>
  void for_each_meeting(const Bounds& region, const Visit& visit) const {
    any_of(
        region, [&](const Bounds& box) { return meet(box, region); },
        [&](Index triangle) {
          visit(triangle);
          return false;
        });
  }

 private:
  /// Slender triangles. A bundle is followed by those that it is made of, up to `end`.
  struct Bundle {
    Bounds bounds;
    Vec3 direction{};  ///< Of the longest edge of one of them.
    Vec3 normal{};     ///< Of that one.
    std::array<Real, 4> lower{};
    std::array<Real, 4> upper{};
    Index end = 0;
    Index triangle = no_index;

    /// Along the normals of the slabs: `direction` crossed with each axis, and `normal`.
    std::array<Real, 4> heights_of(const Vec3& point) const;
    bool may_meet(const Bounds& region) const;
  };

  void add_bundle(std::span<const Triangle> triangles, std::span<Index> selection, Index number);

  BoxTree boxes_;
  std::vector<Bundle> bundles_;
};

}  // namespace eddyline
