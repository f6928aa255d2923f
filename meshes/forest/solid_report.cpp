#include "meshes/forest/solid_report.hpp"

#include <fmt/core.h>

#include "core/log.hpp"
#include "meshes/forest/thin_parts.hpp"

namespace eddyline {
namespace {

void warn(const NamedSolid& solid, const std::string& cause, std::string_view hint) {
  const std::string place = to_string(solid.place);
  log::warning("{}{}solid '{}' {}\n  hint: {}", place, place.empty() ? "" : ": ", solid.name, cause, hint);
}

std::string bounds_text(const Bounds& bounds, int dimension) {
  return fmt::format("{} to {}", position_text(bounds.lower, dimension), position_text(bounds.upper, dimension));
}

/// In 2D it has no extent along z.
Bounds bounds_of(const Box& box) {
  Bounds bounds{box.lower, box.upper};
  if (box.dimension == 2) bounds.lower[2] = bounds.upper[2] = 0;
  return bounds;
}

/// The solids' volumes in the leaves that exist, and then their numbers of cells.
std::vector<Real> sum_over_cells(const BlockGrid& grid, const Communicator& communicator) {
  const Forest& forest = grid.forest;
  std::vector<Real> sums(2 * grid.solids.size());
  for (Index k = 0; k < grid.part.leaf_count(); ++k) {
    if (!grid.cuts[k]) continue;
    const Vec3 size = forest.cell_size(forest.leaves()[grid.part.leaves[k]].level);
    for (int cell = 0; cell < forest.cells_per_leaf(); ++cell) {
      const Index solid = grid.cuts[k]->solid[cell];
      if (solid == no_index) continue;
      sums[solid] += (1 - fluid_share(*grid.cuts[k], cell, size, forest.dimension())) * size[0] * size[1] * size[2];
      sums[grid.solids.size() + solid] += 1;
    }
  }
  communicator.sum(sums);
  return sums;
}

void report_triangles(const Forest& forest, const NamedSolid& named, const TriangleSolid& solid,
                      const ThinSurface& thin, std::optional<Real> grid_volume) {
  const int dimension = forest.dimension();
  const Surface& surface = solid.surface();
  const Bounds box = bounds_of(forest.box());
  if (!surface.open_edges.empty()) {
    const Surface::Edge& edge = surface.open_edges.front();
    warn(named,
         fmt::format("has {} open edges, one of them at {}", surface.open_edges.size(),
                     position_text(0.5 * (edge[0] + edge[1]), dimension)),
         "small holes are closed, but large ones leak: check its volume on the grid, or repair the file");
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
  if (thin.share > 0) {
    warn(
        named,
        fmt::format("is thinner than a cell over {:.3g}% of its surface: at {} it is {:.3g} thick, and the cell {:.3g}",
                    100 * thin.share, position_text(thin.position, dimension), thin.thickness, thin.cell),
        "such parts leak or vanish: refine around them");
  }
  log::info("Solid '{}': {} {:.6g} on the grid, {}{:.6g} in its file{}", named.name, dimension == 2 ? "area" : "volume",
            *grid_volume, surface.rims.empty() ? "" : "about ", surface.volume,
            encloses(box, surface.bounds) ? "" : " (it reaches beyond the box)");
}

void report_formula(const Forest& forest, const NamedSolid& named, const LostCells& lost,
                    std::optional<Real> grid_volume) {
  const int dimension = forest.dimension();
  if (lost.count > 0) {
    warn(named,
         fmt::format("is thinner than a cell in {} cells, one of them at {}", lost.count,
                     position_text(lost.centre, dimension)),
         "such parts leak or vanish: refine around them");
  }
  if (grid_volume) {
    log::info("Solid '{}': {} {:.6g} on the grid", named.name, dimension == 2 ? "area" : "volume", *grid_volume);
  } else {
    warn(named, fmt::format("is not seen by the grid, which spans {}", bounds_text(bounds_of(forest.box()), dimension)),
         "its formula must be negative at a corner of a cell, outside the other solids: check its sign and units, or "
         "refine there");
  }
}

}  // namespace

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
