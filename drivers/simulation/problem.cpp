#include "drivers/simulation/problem.hpp"

#include <algorithm>
#include <utility>

#include "core/log.hpp"
#include "drivers/grids/set_up.hpp"

namespace eddyline {

bool Problem::has_outflow() const {
  return std::ranges::count(settings.boundaries, BoundaryType::outflow, &BoundaryCondition::type) > 0;
}

Problem set_up_problem(Case definition, const Communicator& communicator, const Device* device) {
  GridSetUp made = definition.mesh.is_blocks ? set_up_blocks(definition, communicator, device)
                                             : set_up_mesh(definition, communicator);
  log::info("Mesh: {} cells in {}D", made.grid->cell_count(), made.grid->dimension());

  FlowSettings settings = definition.flow;
  settings.boundaries = std::move(made.conditions.boundaries);
  return {std::move(definition), std::move(made.grid), std::move(settings), std::move(made.conditions.force_boundaries),
          std::move(made.adaptation)};
}

}  // namespace eddyline
