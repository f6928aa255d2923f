/// A case joined to its grid.
#pragma once

#include <memory>
#include <vector>

#include "core/parallel/communicator.hpp"
#include "discretization/flow/flow_settings.hpp"
#include "drivers/case/case.hpp"
#include "drivers/grids/adaptation.hpp"

namespace eddyline {

struct Problem {
  Case definition;
  std::unique_ptr<Grid> grid;
  FlowSettings settings;                             ///< Those of the case, with a condition for every boundary.
  std::vector<std::vector<Index>> force_boundaries;  ///< For each of the case's forces.
  std::unique_ptr<Adaptation> adaptation;            ///< If the grid follows the flow.
  std::vector<std::string> boundary_names;
};

/// Collective. Builds the grid and makes the checks that need it. A block grid has to fit the device, or if that is
/// null the host. Throws `InputError`.
Problem set_up_problem(Case definition, const Communicator& communicator, const Device* device = nullptr);

}  // namespace eddyline
