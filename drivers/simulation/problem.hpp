/// A case joined to its grid.
#pragma once

#include <memory>
#include <vector>

#include "core/parallel/communicator.hpp"
#include "discretization/physics/flow_settings.hpp"
#include "drivers/case/case.hpp"
#include "drivers/grids/adaptive_refinement.hpp"

namespace eddyline {

struct Problem {
  Case definition;
  std::unique_ptr<Grid> grid;
  FlowSettings settings;                           ///< Those of the case, with a condition for every boundary.
  std::unique_ptr<AdaptiveRefinement> adaptation;  ///< With adaptive mesh refinement (AMR).
  std::vector<std::string> boundary_names;
};

/// Collective. Builds the grid and makes the checks that need it. A block grid has to fit the device, or if that is
/// null the host. Throws `InputError`.
Problem set_up_problem(Case definition, const Communicator& communicator, const Device* device = nullptr);

}  // namespace eddyline
