#include "meshes/forest/thin_parts.hpp"

#include <array>
#include <bitset>
#include <limits>

#include "core/math/random.hpp"
#include "meshes/forest/block_nodes.hpp"
#include "meshes/forest/shared_work.hpp"

namespace eddyline {
namespace {

constexpr int sample_count = 50000;
constexpr Real wedge_cells = 4;

/// Calls `visit(point, normal)` for points that each stand for an equal part of the surface.
template <class Visit>
void for_each_sample(const Surface& surface, int dimension, const Visit& visit) {
  Real passed = 0;
  int sample = 0;
  for (const Triangle& whole : surface.triangles) {
    const Triangle piece = dimension == 2 ? *section_of(whole) : whole;
    const Vec3 area = dimension == 2 ? cross(piece[1] - piece[0], {0, 0, 1}) : area_vector(piece);
    passed += norm(area);
    for (; (sample + 0.5) * surface.area < passed * sample_count; ++sample) {
      const Real u = (random_number(1, sample) + 1) / 2;
      const Real along = dimension == 2 ? u : std::sqrt(u);
      const Real across = along * (random_number(2, sample) + 1) / 2;
      visit(piece[0] + along * (piece[1] - piece[0]) + across * (piece[2] - piece[1]), area / norm(area));
    }
  }
}

/// The width of a cell along a unit vector.
Real width_along(const Vec3& direction, const Vec3& size) {
  return norm({direction[0] * size[0], direction[1] * size[1], direction[2] * size[2]});
}

/// Orders samples from the thinnest on, and equal ones by position. One without a cell comes last.
std::array<Real, 4> thinness(const ThinSurface& sample) {
  const Real cells = sample.cell > 0 ? sample.thickness / sample.cell : std::numeric_limits<Real>::max();
  return {cells, sample.position[0], sample.position[1], sample.position[2]};
}

}  // namespace

ThinSurface thin_surface(const BlockGrid& grid, const TriangleSolid& solid, const Communicator& communicator) {
  const Forest& forest = grid.forest;
  ThinSurface thin;
  Real wet_samples = 0;
  Real thin_samples = 0;
  for_each_sample(solid.surface(), forest.dimension(), [&](const Vec3& point, Vec3 outwards) {
    const Index cell = forest.find_cell(point);
    if (cell == no_index || !grid.part.owns(cell / forest.cells_per_leaf())) return;
    const Real width = width_along(outwards, forest.cell_size(forest.leaves()[cell / forest.cells_per_leaf()].level));
    const Real gap = 10 * BlockFrame::probe_distance * width;
    if (solid.contains(point + gap * outwards)) {
      outwards = -outwards;  // An open shell may be inside out.
      if (solid.contains(point + gap * outwards)) return;
    }
    if (forest.find_cell(point + gap * outwards) == no_index) return;
    ++wet_samples;

    const Real depth = 1e-7 * width;  // So small that no sample near the tip of a wedge passes through.
    Real thickness = 0;               // Of a sheet, which has no inside.
    if (const Vec3 start = point - depth * outwards; solid.contains(start)) {
      const auto hit = solid.first_hit(start, -outwards, width);
      if (!hit) return;
      thickness = hit->distance + depth;
      const Real slope = norm(cross(hit->normal, outwards)) / std::abs(dot(hit->normal, outwards));
      if (thickness + wedge_cells * width * slope > 0.999 * width) return;
      const Vec3 beyond = point - (thickness + gap) * outwards;
      if (solid.contains(beyond) || forest.find_cell(beyond) == no_index) return;
    }
    ++thin_samples;
    thin = std::ranges::min(thin, ThinSurface{0, point, thickness, width}, {}, thinness);
  });
  thin = std::ranges::min(communicator.all_gather(thin), {}, thinness);
  thin_samples = communicator.sum(thin_samples);
  thin.share = thin_samples / std::max(communicator.sum(wet_samples), 1.0);
  return thin;
}

LostCells lost_cells(const BlockGrid& grid, const Solid& solid, const Communicator& communicator) {
  const Forest& forest = grid.forest;
  const auto add = [](const LostCells& more, LostCells& lost) {
    const GlobalIndex count = lost.count + more.count;
    if (more.count > 0 && (lost.count == 0 || more.first < lost.first)) lost = more;
    lost.count = count;
  };
  std::vector<std::bitset<leaf_width * square(leaf_width)>> centres_inside;
  work_on(grid.own_leaves(), communicator, [&](const Leaf& leaf) {
    const auto inside = solid.contains_each(BlockFrame(forest.box(), leaf).lines(0, leaf_width, 0.5));
    centres_inside.emplace_back();
    for (std::size_t i = 0; i < inside.size(); ++i) centres_inside.back()[i] = inside[i] != 0;
  });
  LostCells own;
  for (Index k = 0; k < grid.part.leaf_count(); ++k) {
    for (int i = 0; i < forest.cells_per_leaf(); ++i) {
      if (!centres_inside[k][i] || (grid.cuts[k] && grid.cuts[k]->solid[i] != no_index)) continue;
      const Index cell = grid.part.leaves[k] * forest.cells_per_leaf() + i;
      add({1, grid.part.number_of_cell(forest, cell), forest.cell_centre(cell)}, own);
    }
  }
  LostCells all;
  for (const LostCells& of_rank : communicator.all_gather(own)) add(of_rank, all);
  return all;
}

}  // namespace eddyline
