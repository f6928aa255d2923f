/// Tells the user how well a grid holds its solids.
#include <bitset>

#include "core/log.hpp"
#include "core/math/random.hpp"
#include "core/parallel/threaded_lists.hpp"
#include "meshes/forest/block_grid.hpp"
#include "meshes/forest/block_nodes.hpp"
#include "meshes/forest/leaf_work.hpp"
#include "meshes/solids/triangle_solid.hpp"

namespace eddyline {
namespace {

/// Many solids share the samples of a few.
int samples_for_each(std::size_t solids) {
  return static_cast<int>(std::clamp<std::size_t>(200000 / solids, 1000, 50000));
}

constexpr Real wedge_cells = 4;

struct ThinSurface {
  Real share = 0;   ///< Of the surface that the fluid touches.
  Vec3 position{};  ///< Where it is thinnest, counted in cells.
  Real thickness = 0;
  Real cell = 0;
};

struct SurfaceSample {
  Vec3 point;
  Vec3 normal;
};

/// Each stands for an equal part of the surface.
std::vector<SurfaceSample> samples_of(const Surface& surface, int dimension, int count) {
  std::vector<SurfaceSample> samples;
  Real passed = 0;
  int sample = 0;
  for (const Triangle& whole : surface.triangles) {
    const Triangle piece = dimension == 2 ? *section_of(whole) : whole;
    const Vec3 area = dimension == 2 ? cross(piece[1] - piece[0], {0, 0, 1}) : area_vector(piece);
    passed += norm(area);
    for (; (sample + 0.5) * surface.area < passed * count; ++sample) {
      const Real u = (random_number(1, sample) + 1) / 2;
      const Real along = dimension == 2 ? u : std::sqrt(u);
      const Real across = along * (random_number(2, sample) + 1) / 2;
      samples.push_back({piece[0] + along * (piece[1] - piece[0]) + across * (piece[2] - piece[1]), area / norm(area)});
    }
  }
  return samples;
}

/// Orders samples from the thinnest on, and equal ones by position. One without a cell comes last.
std::array<Real, 4> thinness(const ThinSurface& sample) {
  const Real cells = sample.cell > 0 ? sample.thickness / sample.cell : std::numeric_limits<Real>::max();
  return {cells, sample.position[0], sample.position[1], sample.position[2]};
}

/// Collective. Samples the surface evenly. A wedge that grows a cell thick within four cells is a sharp edge, not a
/// thin part.
ThinSurface thin_surface(const BlockGrid& grid, const TriangleSolid& solid, const Communicator& communicator) {
  const Forest& forest = grid.forest;
  struct Tally {
    ThinSurface thinnest;
    Real wet = 0;
    Real thin = 0;
  };
  const auto samples = samples_of(solid.surface(), forest.dimension(), samples_for_each(grid.solids.size()));
  const auto measure = [&](Index number, Tally& tally) {
    auto [point, outwards] = samples[number];
    const Index cell = forest.find_cell(point);
    if (cell == no_index || !grid.part.owns(cell / forest.cells_per_leaf())) return;
    const BlockFrame frame(forest.box(), forest.leaves()[cell / forest.cells_per_leaf()]);
    const Real width = frame.width_along(outwards);
    const Real gap = 10 * BlockFrame::probe_distance * width;
    if (solid.contains(point + gap * outwards)) {
      outwards = -outwards;  // An open shell may be inside out.
      if (solid.contains(point + gap * outwards)) return;
    }
    if (forest.find_cell(point + gap * outwards) == no_index) return;
    ++tally.wet;

    const Real depth = 1e-7 * width;  // So small that no sample near the tip of a wedge passes through.
    Real thickness = 0;               // Of a sheet, which has no inside.
    if (const Vec3 start = point - depth * outwards; solid.contains(start)) {
      const auto hit = solid.first_hit({start, -outwards, width}, frame.box());
      if (!hit) return;
      thickness = hit->distance + depth;
      const Real slope = norm(cross(hit->normal, outwards)) / std::abs(dot(hit->normal, outwards));
      if (thickness + wedge_cells * width * slope > 0.999 * width) return;
      const Vec3 beyond = point - (thickness + gap) * outwards;
      if (solid.contains(beyond) || forest.find_cell(beyond) == no_index) return;
    }
    ++tally.thin;
    tally.thinnest = std::ranges::min(tally.thinnest, ThinSurface{0, point, thickness, width}, {}, thinness);
  };
  Tally own;
  for (const Tally& part : in_parts<Tally>(static_cast<Index>(samples.size()), measure, 64))
    own = {std::ranges::min(own.thinnest, part.thinnest, {}, thinness), own.wet + part.wet, own.thin + part.thin};
  ThinSurface thin = std::ranges::min(communicator.all_gather(own.thinnest), {}, thinness);
  const Real thin_samples = communicator.sum(own.thin);
  thin.share = thin_samples / std::max(communicator.sum(own.wet), 1.0);
  return thin;
}

struct LostCells {
  GlobalIndex count = 0;
  GlobalIndex first = no_index;  ///< The lowest of their numbers.
  Vec3 centre{};                 ///< Of that one.
};

/// The cells whose centre is in the solid while all their corners are fluid. Collective.
LostCells lost_cells(const BlockGrid& grid, const Solid& solid, const Communicator& communicator) {
  const Forest& forest = grid.forest;
  const auto add = [](const LostCells& more, LostCells& lost) {
    const GlobalIndex count = lost.count + more.count;
    if (more.count > 0 && (lost.count == 0 || more.first < lost.first)) lost = more;
    lost.count = count;
  };
  const auto lost_in = [&](Index k, const Leaf& leaf) {
    LostCells lost;
    const BlockFrame frame(forest.box(), leaf);
    if (!solid.may_cut(frame.bounds())) return lost;
    const std::vector<std::uint8_t> inside = solid.contains_each(frame.lines(0, leaf_width, 0.5));
    for (int i = 0; i < forest.cells_per_leaf() && k != no_index; ++i) {
      if (inside[i] == 0 || (grid.cuts[k] && grid.cuts[k]->solid[i] != no_index)) continue;
      const Index cell = grid.part.leaves[k] * forest.cells_per_leaf() + i;
      add({1, grid.part.number_of_cell(forest, cell), forest.cell_centre(cell)}, lost);
    }
    return lost;
  };
  LostCells own;
  for (const LostCells& of_leaf : work_on(grid.own_leaves(), communicator, lost_in)) add(of_leaf, own);
  LostCells all;
  for (const LostCells& of_rank : communicator.all_gather(own)) add(of_rank, all);
  return all;
}

void warn(const NamedSolid& solid, const std::string& cause, std::string_view hint) {
  const std::string place = to_string(solid.place);
  log::warning("{}{}solid '{}' {}\n  hint: {}", place, place.empty() ? "" : ": ", solid.name, cause, hint);
}

std::string bounds_text(const Bounds& bounds, int dimension) {
  return fmt::format("{} to {}", position_text(bounds.lower, dimension), position_text(bounds.upper, dimension));
}

/// The solids' volumes in the leaves that exist, and then their numbers of cells.
std::vector<Real> sum_over_cells(const BlockGrid& grid, const Communicator& communicator) {
  const Forest& forest = grid.forest;
  const auto add_leaf = [&](Index k, std::vector<Real>& sums) {
    if (!grid.cuts[k]) return;
    sums.resize(2 * grid.solids.size());
    const Vec3 size = forest.cell_size(forest.leaves()[grid.part.leaves[k]].level);
    for (int cell = 0; cell < forest.cells_per_leaf(); ++cell) {
      const Index solid = grid.cuts[k]->solid[cell];
      if (solid == no_index) continue;
      sums[solid] += (1 - fluid_share(*grid.cuts[k], cell, size, forest.dimension())) * size[0] * size[1] * size[2];
      sums[grid.solids.size() + solid] += 1;
    }
  };
  std::vector<Real> sums(2 * grid.solids.size());
  for (const std::vector<Real>& part : in_parts<std::vector<Real>>(grid.part.leaf_count(), add_leaf, 64))
    std::transform(part.begin(), part.end(), sums.begin(), sums.begin(), std::plus<>());
  communicator.sum(sums);
  return sums;
}

void report_triangles(const Forest& forest, const NamedSolid& named, const TriangleSolid& solid,
                      const ThinSurface& thin, std::optional<Real> grid_volume) {
  const int dimension = forest.dimension();
  const Surface& surface = solid.surface();
  const Bounds box = BlockFrame(forest.box(), {}).box();
  if (solid.is_open() && !surface.open_edges.empty()) {
    const Surface::Edge edge = std::ranges::min(surface.open_edges, {}, [&](const Surface::Edge& other) {
      return norm(other[0] + other[1] - box.lower - box.upper);
    });
    warn(named,
         fmt::format("has {} open edges, one of them at {}", surface.open_edges.size(),
                     position_text(0.5 * (edge[0] + edge[1]), dimension)),
         "what it nearly encloses is solid, and the rest is a sheet; if all of it is one, set fluid = \"both\"");
  }
  if (!grid_volume) {
    const bool meets_box = meet(surface.bounds, box);
    warn(named,
         fmt::format("{}: it spans {}, and the box {}", meets_box ? "is not seen by the grid" : "misses the box",
                     bounds_text(surface.bounds, dimension), bounds_text(box, dimension)),
         fmt::format("check the file's units (scale = 0.001 turns millimetres into metres) and 'translate'{}",
                     meets_box ? "; if it is thinner than a cell, refine around it" : ""));
    return;
  }
  if (thin.share > 0 && solid.fluid_side() != FluidSide::both) {
    warn(
        named,
        fmt::format("is thinner than a cell over {:.3g}% of its surface: at {} it is {:.3g} thick, and the cell {:.3g}",
                    100 * thin.share, position_text(thin.position, dimension), thin.thickness, thin.cell),
        "such parts block the flow, but are thickened by up to a cell: refine around them");
  }
  std::string own;
  if (solid.fluid_side() == FluidSide::outside && surface.rims.empty()) {
    own = fmt::format(", {:.6g} in its file{}", surface.volume,
                      encloses(box, surface.bounds) ? "" : " (it reaches beyond the box)");
  } else if (solid.fluid_side() == FluidSide::inside && surface.rims.empty()) {
    Real box_volume = 1;
    for (int axis = 0; axis < dimension; ++axis) box_volume *= forest.box().upper[axis] - forest.box().lower[axis];
    own = fmt::format(", which leaves {:.6g} of fluid; its file encloses {:.6g}", box_volume - *grid_volume,
                      surface.volume);
  } else if (solid.fluid_side() != FluidSide::both && !solid.is_open()) {
    own = ", closed by the sides of the box";
  }
  log::info("Solid '{}': {} {:.6g} on the grid{}", named.name, dimension == 2 ? "area" : "volume", *grid_volume, own);
}

void report_formula(const Forest& forest, const NamedSolid& named, const LostCells& lost,
                    std::optional<Real> grid_volume) {
  const int dimension = forest.dimension();
  if (lost.count > 0) {
    warn(named,
         fmt::format("is thinner than a cell in {} cells, one of them at {}", lost.count,
                     position_text(lost.centre, dimension)),
         "such parts vanish: refine around them");
  }
  if (grid_volume) {
    log::info("Solid '{}': {} {:.6g} on the grid", named.name, dimension == 2 ? "area" : "volume", *grid_volume);
  } else {
    warn(named,
         fmt::format("is not seen by the grid, which spans {}",
                     bounds_text(BlockFrame(forest.box(), {}).box(), dimension)),
         "its formula must be negative at a corner of a cell, outside the other solids: check its sign and units, or "
         "refine there");
  }
}

}  // namespace

void report_gaps(const BlockGrid& grid, const Communicator& communicator) {
  const auto order_of = [](const Gap& gap) {
    return std::array{gap.cells, gap.walls[0][0], gap.walls[0][1], gap.walls[0][2]};
  };
  std::vector<Gap> narrowest(grid.wall_count(), Gap{.cells = most_gap_cells});
  const std::vector<Index> walls = tabulate(2 * static_cast<Index>(grid.gaps.size()), [&](Index end) {
    const Gap& gap = grid.gaps[end / 2];
    const Index solid = gap.solids[end % 2];
    const Vec3& x = gap.walls[end % 2];
    const Vec3 half = grid.forest.cell_size(gap.leaf.level) / 2;
    return grid.wall_at && solid != no_index ? grid.wall_at(solid, {x - half, x + half}, x) : solid;
  });
  for (std::size_t end = 0; end < walls.size(); ++end) {
    if (walls[end] != no_index)
      narrowest[walls[end]] = std::ranges::min(narrowest[walls[end]], grid.gaps[end / 2], {}, order_of);
  }
  const Ragged<Gap> all = communicator.all_gather_lists(narrowest);
  for (Index wall = 0; wall < grid.wall_count() && communicator.is_root(); ++wall) {
    Gap gap = narrowest[wall];
    for (Index rank = 0; rank < all.size(); ++rank) gap = std::ranges::min(gap, all[rank][wall], {}, order_of);
    if (gap.cells >= most_gap_cells) continue;
    const Real digit = std::pow(10, std::floor(std::log10(grid.forest.cell_size(gap.leaf.level)[0])) - 2);
    Vec3 place = gap.middle();
    for (Real& x : place.component) x = std::round(x / digit) * digit + 0.0;
    const std::string text = fmt::format("'{}': {:.3g} cells across its narrowest gap, which is {:.3g} wide at {}",
                                         grid.boundary_names[grid.boundary_of_solid(wall)], gap.cells, gap.width,
                                         position_text(place, grid.forest.dimension()));
    if (gap.cells < least_gap_cells && kind_of(gap, grid.forest.box(), grid.solids) == GapKind::passage) {
      log::warning("wall {}\n  hint: the flow may have no other way, and this gap may close: refine around it", text);
    } else {
      log::info("Wall {}", text);
    }
  }
}

void report_solids(const BlockGrid& grid, std::span<const Real> left_out, const Communicator& communicator) {
  if (grid.solids.empty()) return;
  const std::vector<Real> sums = sum_over_cells(grid, communicator);
  for (std::size_t k = 0; k < grid.solids.size(); ++k) {
    const NamedSolid& solid = grid.solids[k];
    const bool is_seen = left_out[k] > 0 || sums[grid.solids.size() + k] > 0;
    const std::optional<Real> volume = is_seen ? std::optional(left_out[k] + sums[k]) : std::nullopt;
    if (const auto* triangles = dynamic_cast<const TriangleSolid*>(solid.shape.get())) {
      const ThinSurface thin = volume ? thin_surface(grid, *triangles, communicator) : ThinSurface{};
      if (communicator.is_root()) report_triangles(grid.forest, solid, *triangles, thin, volume);
    } else {
      const LostCells lost = lost_cells(grid, *solid.shape, communicator);
      if (communicator.is_root()) report_formula(grid.forest, solid, lost, volume);
    }
  }
}

}  // namespace eddyline
