#include <utility>

#include "core/parallel/collective.hpp"
#include "discretization/input/placing.hpp"
#include "drivers/grids/mesh_boundaries.hpp"
#include "drivers/grids/mesh_grid.hpp"
#include "drivers/grids/mesh_source.hpp"
#include "drivers/grids/set_up.hpp"
#include "meshes/shares/refine_share.hpp"
#include "meshes/unstructured/refine.hpp"

namespace eddyline {
namespace {

/// Collective. If `check(cell)` throws, all ranks throw the error of the cell with the lowest number.
template <class Check>
void check_each_cell(const MeshShare& share, const Communicator& communicator, const Check& check) {
  collective_try_in_order(communicator, [&](GlobalIndex& number) {
    for (const Index cell : share.own_cells()) {
      number = share.numbers[cell];
      check(cell);
    }
  });
}

void require_inside(const MeshShare& share, const std::vector<NamedPoint>& probes, const Communicator& communicator) {
  for (const NamedPoint& probe : probes) {
    if (find_cell(share, probe.point, communicator)) continue;
    throw probe_outside(probe, bounds_of(share, communicator), share.mesh.dimension);
  }
}

void refine_often(int times, const Communicator& communicator, MeshShare& share) {
  check_each_cell(share, communicator, [&](Index cell) { require_refinable(share.mesh, cell, share.numbers[cell]); });
  for (int level = 0; level < times; ++level) {
    const ChildNumbers children = number_children(share, communicator);
    collective_try(communicator, [&] { share = refine(share, children); });
  }
}

}  // namespace

GridSetUp set_up_mesh(const Case& definition, const Communicator& communicator, const Device* device) {
  const MeshSource& source = definition.mesh;
  const Transcript& transcript = definition.transcript;
  MeshShare share = make_coarse_share(definition, MemoryBudget(definition, communicator, device), communicator);
  require_dimension(definition, share.mesh.dimension);
  MeshBoundaries boundaries(share, Pairs::settled, communicator);
  const FittedBoundaries fitted = fit_boundaries(definition, communicator, boundaries);
  require_inside(share, transcript.probes, communicator);

  if (source.refine > 0) {
    with_place(source.refine_place, [&] { refine_often(source.refine, communicator, share); });
    require_inside(share, transcript.probes, communicator);  // How far outside one may lie depends on the cells' size.
  }

  // Where the flow will evaluate them, at t = 0.
  check_each_cell(share, communicator, [&](Index cell) {
    require_finite(transcript.initial_velocity, share.mesh.cell_centre[cell]);
    for (const VectorFormula& formula : transcript.cell_formulas) require_finite(formula, share.mesh.cell_centre[cell]);
  });
  check_velocities(fitted, boundaries, communicator);
  return {std::make_unique<MeshGrid>(std::move(share), communicator), fitted};
}

}  // namespace eddyline
