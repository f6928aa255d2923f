#include "drivers/simulation/problem.hpp"

#include <utility>

#include "core/log.hpp"
#include "drivers/grids/cell_sections.hpp"
#include "drivers/grids/set_up.hpp"
#include "drivers/simulation/checkpoint/earlier_run.hpp"

namespace eddyline {
namespace {

void require_cut(const Grid& grid, const SectionPlane& plane, const Communicator& communicator) {
  Index row = 0;
  while (row < grid.row_count() && section_of(grid, row, plane.point, plane.normal).empty()) ++row;
  if (communicator.any(row < grid.row_count())) return;
  throw InputError(plane.name.place, fmt::format("the plane '{}' cuts no cell", plane.name.text),
                   "a plane that lies in a boundary needs a normal that points out of the fluid");
}

}  // namespace

Problem set_up_problem(Case definition, const Communicator& communicator, const Device* device) {
  GridSetUp made = definition.mesh.is_blocks ? set_up_blocks(definition, communicator, device)
                                             : set_up_mesh(definition, communicator, device);
  log::info("Mesh: {} cells in {}D", made.grid->cell_count(), made.grid->dimension());

  for (const SectionPlane& plane : definition.planes) require_cut(*made.grid, plane, communicator);

  FlowSettings settings = definition.flow;
  if (definition.earlier_run) start_from(*definition.earlier_run, *made.grid, communicator, settings);
  for (const BoundaryEntry* entry : made.boundaries.entries)
    settings.boundaries.push_back(entry != nullptr ? entry->condition : BoundaryCondition());
  settings.boundary_groups = std::move(made.boundaries.groups);
  return {std::move(definition), std::move(made.grid), std::move(settings), std::move(made.adaptation),
          std::move(made.boundaries.names)};
}

}  // namespace eddyline
