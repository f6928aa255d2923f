/// Builds the grid of a case, and makes the checks that need it. All calls are collective, and throw `InputError`.
#pragma once

#include <fmt/core.h>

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

/// On one rank, and not from a partition file: the mesh before it is refined, scaled and with the case's periodic
/// pairs. Faces that a `where` selects keep their old boundaries unless they are periodic, so that a later case is free
/// to select others.
Mesh make_whole_mesh(const Case& definition);

/// The refusal of a probe outside a grid with these bounds. Not collective.
inline InputError probe_outside(const NamedPoint& probe, const Bounds& bounds, int dimension) {
  const auto text = [&](const Vec3& x) { return position_text(x, dimension); };
  return {probe.name.place, fmt::format("the probe '{}' at {} is outside the mesh", probe.name.text, text(probe.point)),
          fmt::format("the mesh lies between {} and {}", text(bounds.lower), text(bounds.upper))};
}

}  // namespace eddyline
