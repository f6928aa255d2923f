
#include <algorithm>
#include <limits>

#include "core/parallel/collective.hpp"
#include "core/parallel/threaded_lists.hpp"
#include "core/wall_phases.hpp"
#include "discretization/input/placing.hpp"
#include "drivers/case/grid_tables.hpp"
#include "drivers/grids/block_boundaries.hpp"
#include "drivers/grids/memory_budget.hpp"
#include "drivers/grids/set_up.hpp"
#include "drivers/grids/watched_formulas.hpp"
#include "meshes/forest/block_nodes.hpp"
#include "meshes/solids/formula_solid.hpp"

namespace eddyline {
namespace {

/// For each cell, in the longest range that a launch covers. One phase has at most one over its faces.
double indices_per_cell(const Case& definition) {
  const int dimension = definition.mesh.box->dimension;
  return definition.flow.phases || definition.flow.compressible ? 2 * dimension : dimension + 1;
}

/// Solids may take any share of the box's cells away, so with them only the numbering of those is sure to limit it.
void require_room(double cells, const MemoryBudget& memory, const Case& definition, const Place& place) {
  if (!definition.solids.empty()) return require_indices(cells, 1, memory.ranks(), place);
  memory.budget(2 * definition.mesh.box->dimension).require_room(cells, place);
  require_indices(cells, indices_per_cell(definition), memory.ranks(), place);
}

/// Scaled, refined, and periodic between the opposite sides that are partners.
Box final_box(const Case& definition, const MemoryBudget& memory) {
  const MeshSource& source = definition.mesh;
  Box box = *source.kind().box;
  const double cells = box.cell_count();
  require_room(cells, memory, definition, source.place);
  require_room(cells * std::exp2(box.dimension * source.refine), memory, definition, source.refine_place);
  for (int axis = 0; axis < box.dimension; ++axis) {
    if (box.cells[axis] > std::numeric_limits<Index>::max() >> source.refine) {
      throw InputError(source.refine_place,
                       fmt::format("along {}, the box would have too many cells for blocks", "xyz"[axis]),
                       "use fewer cells");
    }
    box.cells[axis] <<= source.refine;
  }
  box.halvings = source.refine;

  for (const BoundaryEntry& entry : definition.boundaries) {
    const Index side = find_side(entry.name.text, box.dimension);
    if (side == no_index || !entry.partner) continue;
    if (find_side(entry.partner->text, box.dimension) == opposite(side)) box.periodic[axis_of(side)] = true;
  }
  for (int axis = 0; definition.flow.phases && axis < box.dimension; ++axis) {
    if (!box.periodic[axis] || definition.flow.phases->gravity[axis] == 0) continue;
    throw InputError(definition.flow.phases->gravity_place,
                     fmt::format("gravity has a part along {}, which is periodic", "xyz"[axis]),
                     "close the box along that axis");
  }
  if (definition.adapt && definition.adapt->level > deepest_level(box)) {
    throw InputError(definition.adapt->place, fmt::format("level {} is too deep for this box", definition.adapt->level),
                     fmt::format("each level halves the cells; the deepest is {}", deepest_level(box)));
  }
  return box;
}

/// `inside` watches the entry's formula.
std::shared_ptr<const Solid> formula_solid(const SolidEntry& entry, const ScalarFunction& inside, const Box& box) {
  const bool is_turned = entry.fluid == FluidSide::inside;
  const auto range_in = [is_turned, formula = *entry.inside](const Bounds& region) {
    const Interval range = formula.range_in(region.lower, region.upper);
    return is_turned ? Interval{-range.upper, -range.lower} : range;
  };
  const BlockFrame frame(box, {});
  // The watch must see some values even if their bounds settle all.
  for (const Real share : {0.382, 0.618}) inside(frame.box().lower + share * (frame.box().upper - frame.box().lower));
  return solid_where_negative([sign = is_turned ? -1 : 1, inside](const Vec3& x) { return sign * inside(x); }, range_in,
                              frame.box());
}

std::vector<NamedSolid> make_solids(const Case& definition, const Box& box, WatchedFormulas& formulas) {
  const InPhase phase(WallPhase::reading);
  std::vector<ScalarFunction> insides;
  for (const SolidEntry& entry : definition.solids)
    insides.push_back(entry.inside ? formulas.inside(*entry.inside) : ScalarFunction());
  const auto make_solid = [&](Index number) {
    const SolidEntry& entry = definition.solids[number];
    const auto read = [&] { return read_solid(entry.file, entry.placement, *definition.mesh.kind().box, entry.fluid); };
    return NamedSolid{entry.name.text, entry.name.place,
                      entry.inside ? formula_solid(entry, insides[number], box) : with_place(entry.place, read),
                      entry.refines_gaps};
  };
  return tabulate(static_cast<Index>(insides.size()), make_solid, 1);
}

std::vector<Refinement> make_refinements(const Case& definition, WatchedFormulas& formulas) {
  std::vector<Refinement> refinements;
  for (const RefineEntry& entry : definition.refinements) {
    Refinement& refinement = refinements.emplace_back(Refinement{.level = entry.level, .place = entry.name.place});
    if (const auto* box = std::get_if<Bounds>(&entry.region)) refinement.region = *box;
    if (const auto* where = std::get_if<Formula>(&entry.region)) refinement.region = formulas.condition(*where);
    if (const auto* near = std::get_if<RefineEntry::NearSolid>(&entry.region)) {
      refinement.region = Refinement::NearSolid{near->solid, near->distance};
    }
  }
  // A cut cell's mass depends on its level, so solids have from the start the finest that the flow can ask for.
  for (Index solid = 0; definition.adapt && solid < std::ssize(definition.solids); ++solid) {
    refinements.push_back({definition.adapt->level, Refinement::NearSolid{solid}, definition.adapt->place});
  }
  return refinements;
}

BlockGrid make_grid(const Case& definition, const MemoryBudget& memory, const Communicator& communicator) {
  const Box box = final_box(definition, memory);
  WatchedFormulas formulas;
  std::vector<NamedSolid> solids;
  collective_try(communicator, [&] { solids = make_solids(definition, box, formulas); });
  BlockGrid grid = with_place(definition.mesh.place, [&] {
    return make_block_grid(box, solids, make_refinements(definition, formulas), communicator,
                           memory.budget(2 * box.dimension));
  });
  formulas.require_sound(communicator);
  return grid;
}

/// Null if there is fluid within a quarter of a cell, as for a point on a surface.
const NamedSolid* solid_around(const BlockGrid& grid, const Vec3& point, int level) {
  const Forest& forest = grid.forest;
  const auto solid_at = [&](const Vec3& x) {
    return std::ranges::find_if(grid.solids, [&](const NamedSolid& solid) { return contains(*solid.shape, x); });
  };
  const auto solid = solid_at(point);
  if (solid == grid.solids.end()) return nullptr;
  const Vec3 h = forest.cell_size(level);
  for (int side = 0; side < 2 * forest.dimension(); ++side) {
    Vec3 near = point;
    near[axis_of(side)] += (is_upper(side) ? 0.25 : -0.25) * h[axis_of(side)];
    if (solid_at(near) == grid.solids.end()) return nullptr;
  }
  return &*solid;
}

void require_in_fluid(const BlockGrid& grid, const NamedPoint& probe, const Communicator& communicator) {
  const int dimension = grid.forest.dimension();
  const std::optional<FoundBlockCell> cell = find_cell(grid, probe.point, communicator);
  if (const NamedSolid* solid = solid_around(grid, probe.point, cell ? cell->level : grid.forest.finest_level())) {
    throw InputError(probe.name.place,
                     fmt::format("the probe '{}' at {} is inside the solid '{}'", probe.name.text,
                                 position_text(probe.point, dimension), solid->name),
                     "put it in the fluid, or on the solid's surface");
  }
  if (cell) return;
  throw probe_outside(probe, {grid.forest.box().lower, grid.forest.box().upper}, dimension);
}

/// Only single-phase flow passes through the surfaces of cut cells.
void refuse_openings_in_solids(const FittedBoundaries& fitted, const GridBoundaries& boundaries,
                               const Communicator& communicator) {
  std::vector<Real> cut_cells(fitted.names.size());
  boundaries.for_open_faces([&](const OpenFace& face) { cut_cells[face.boundary] += face.is_on_solid ? 1 : 0; });
  communicator.sum(cut_cells);
  for (std::size_t boundary = 0; boundary < cut_cells.size(); ++boundary) {
    const BoundaryEntry* entry = fitted.entries[boundary];
    if (cut_cells[boundary] == 0 || entry->condition.is_closed()) continue;
    throw InputError(
        entry->name.place,
        fmt::format("'{}' is on a solid, where two-phase flow can have no inflow or outflow", fitted.names[boundary]),
        "let the fluid enter and leave through the sides of the box");
  }
}

}  // namespace

GridSetUp set_up_blocks(const Case& definition, const Communicator& communicator, const Device* device) {
  const MemoryBudget memory(definition, communicator, device);
  BlockGrid grid = make_grid(definition, memory, communicator);
  require_indices(static_cast<double>(grid.part.total_leaves) * grid.forest.cells_per_leaf(),
                  indices_per_cell(definition), memory.ranks(), definition.mesh.place);
  BlockBoundaries boundaries(definition, grid, communicator);
  const FittedBoundaries fitted = fit_boundaries(definition, communicator, boundaries);
  if (definition.flow.phases) refuse_openings_in_solids(fitted, boundaries, communicator);
  report_gaps(grid, communicator);
  for (const NamedPoint& probe : definition.transcript.probes) require_in_fluid(grid, probe, communicator);
  check_velocities(fitted, boundaries, communicator);
  std::unique_ptr<AdaptiveRefinement> adaptation;
  if (definition.adapt) {
    const CellBudget budget = memory.budget(2 * grid.forest.dimension());
    adaptation = std::make_unique<AdaptiveRefinement>(*definition.adapt, grid, budget, communicator);
  }
  if (adaptation && definition.flow.phases)
    grid = adaptation->first_grid(std::move(grid), definition.flow.phases->initial_liquid);
  return {std::make_unique<ForestGrid>(std::move(grid), communicator), fitted, std::move(adaptation)};
}

}  // namespace eddyline
