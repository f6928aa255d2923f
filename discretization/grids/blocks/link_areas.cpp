#include "discretization/grids/blocks/link_areas.hpp"

#include <algorithm>

#include "core/parallel/threaded_lists.hpp"
#include "discretization/boundaries/feature_angle.hpp"

namespace eddyline::blocks {

std::vector<Real> curvature_surplus(const BlockCells& cells) {
  const LeafTopology& topology = cells.topology();
  const CutCells& cuts = cells.cuts();
  const auto normal_in = [&](Index row) {
    const auto wall = std::ranges::lower_bound(cuts.walls, row, {}, &WallLink::row);
    return wall != cuts.walls.end() && wall->row == row && wall->area > 0 ? wall->normal : Vec3{};
  };
  const auto normal_at = topology.with_ghosts(normal_in);
  std::vector<Real> surplus(cells.count());
  parallel_for(static_cast<Index>(cuts.walls.size()), [&](Index number) {
    const WallLink& wall = cuts.walls[number];
    const int level = topology.level_of(wall.row);
    for (int side = 0; side < topology.shape().sides() && wall.area > 0; ++side) {
      const Adjacent others = topology.adjacent(wall.row, side);
      const Vec3 other = others.kind == Kind::same ? normal_at(others.ids[0]) : Vec3{};
      if (dot(other, wall.normal) < feature_cosine) continue;
      const int axis = axis_of(side);
      const Real weakening = cuts.apertures.at(wall.row, side) - cuts.viscous.at(wall.row, side);
      const Real area = topology.cell_volume(level) / topology.cell_size(level)[axis];
      surplus[wall.row] += weakening * area * outward(side) * (wall.normal - other)[axis] / 2;
    }
  });
  return surplus;
}

}  // namespace eddyline::blocks
