/// Builds the grid of a case, and makes the checks that need it. All calls are collective, and throw `InputError`.
#pragma once

#include <memory>

#include "drivers/grids/adaptation.hpp"
#include "drivers/grids/boundary_entries.hpp"
#include "drivers/grids/grid.hpp"

namespace eddyline {

struct GridSetUp {
  std::unique_ptr<Grid> grid;
  Conditions conditions;
  std::unique_ptr<Adaptation> adaptation;  ///< If the grid follows the flow.
};

/// The mesh is checked as far as possible before it is refined.
GridSetUp set_up_mesh(const Case& definition, const Communicator& communicator);

/// The grid has to fit the device, or if that is null the host.
GridSetUp set_up_blocks(const Case& definition, const Communicator& communicator, const Device* device);

/// The refusal of a probe outside a grid with these bounds. Not collective.
InputError probe_outside(const Probe& probe, const Bounds& bounds, int dimension);

/// The memory of this rank's machine, and the most ranks that a machine has.
struct Node {
  double bytes = 0;
  double ranks = 1;
};
Node find_node(const Communicator& communicator);

}  // namespace eddyline
