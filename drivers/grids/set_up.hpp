/// Builds the grid of a case, and makes the checks that need it. All calls are collective, and throw `InputError`.
#pragma once

#include <memory>

#include "drivers/grids/adaptive_refinement.hpp"
#include "drivers/grids/boundary_entries.hpp"
#include "drivers/grids/grid.hpp"

namespace eddyline {

struct GridSetUp {
  std::unique_ptr<Grid> grid;
  FittedBoundaries boundaries;
  std::unique_ptr<AdaptiveRefinement> adaptation;  ///< With adaptive mesh refinement (AMR).
};

/// The grid has to fit the device, or if that is null the host. A mesh is checked as far as possible before it is
/// refined.
GridSetUp set_up_mesh(const Case& definition, const Communicator& communicator, const Device* device);
GridSetUp set_up_blocks(const Case& definition, const Communicator& communicator, const Device* device);

/// The refusal of a probe outside a grid with these bounds. Not collective.
InputError probe_outside(const NamedPoint& probe, const Bounds& bounds, int dimension);

}  // namespace eddyline
