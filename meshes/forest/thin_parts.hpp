/// Makes sheets and parts thinner than a cell watertight. A cell has one volume of fluid, so its fluid corners must all
/// be on one side of them.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "meshes/forest/block_nodes.hpp"

namespace eddyline {

struct WallHit : Hit {
  Index solid = no_index;
};

/// The first surface of any of the solids on a ray in the box. If some are `chosen`, the others are passed over.
std::optional<WallHit> first_wall(const BlockFrame& frame, std::span<const NamedSolid> solids, const Ray& ray,
                                  std::span<const Index> chosen = {});

/// Whether two normals are opposite to within 30 degrees.
inline bool face_each_other(const Vec3& a, const Vec3& b) { return dot(a, b) < -0.866; }

/// Finds thin parts in a block, and up to some cells beyond it.
class Partitions {
 public:
  /// The arguments must outlive it. The nodes that it is asked about lie at most `margin` cells outside the block.
  Partitions(const BlockFrame& frame, std::span<const NamedSolid> solids, int margin);

  /// The first walls on the way from each of two fluid nodes to the other, if a thin part separates the two: its sides
  /// are nearly parallel, or no path along the edges nearby leads round it. A body's edge or bulge separates nothing.
  std::optional<std::array<WallHit, 2>> between(const Coordinates& a, const Coordinates& b) const;

 private:
  std::optional<WallHit> wall_between(const Coordinates& from, const Coordinates& to) const;
  bool has_way_round(const Coordinates& a, const Coordinates& b) const;

  const BlockFrame& frame_;
  std::span<const NamedSolid> solids_;
  std::vector<Index> near_;
};

/// Of two corners of a cell that a thin part separates, the nearer to it becomes solid. Each cell decides alone, so all
/// blocks of one level agree.
void thicken_thin_parts(const BlockFrame& frame, std::span<const NamedSolid> solids, BlockNodes& nodes);

}  // namespace eddyline
