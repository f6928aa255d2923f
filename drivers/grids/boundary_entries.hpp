/// Joins the [boundary.NAME] and [forces.NAME] tables of a case to the boundaries of a grid. All calls are collective,
/// and throw `InputError`.
#pragma once

#include <vector>

#include "core/parallel/communicator.hpp"
#include "drivers/case/case.hpp"
#include "drivers/grids/grid_boundaries.hpp"

namespace eddyline {

/// What a case says of a grid's boundaries, under the grid's names for them.
struct FittedBoundaries {
  std::vector<BoundaryEntry> entries;     ///< One for each boundary that is left with open faces.
  std::vector<std::vector<Name>> forces;  ///< For each of the case's forces.
};

/// Carries out the entries' `where` and periodic pairs.
void make_periodic_pairs(const Case& definition, const Communicator& communicator, GridBoundaries& boundaries);

/// Does that too. Refuses an entry without a boundary, a boundary with open
/// faces and no entry, and a force on one with no open faces.
FittedBoundaries fit_boundaries(const Case& definition, const Communicator& communicator, GridBoundaries& boundaries);

struct Conditions {
  std::vector<BoundaryCondition> boundaries;         ///< For each of the grid's.
  std::vector<std::string> names;                    ///< Likewise.
  std::vector<std::vector<Index>> force_boundaries;  ///< For each of the case's forces.
};

/// Refuses a velocity that is not finite on one of its faces at t = 0, and warns of a wall that moves across itself.
Conditions make_conditions(const FittedBoundaries& fitted, const GridBoundaries& boundaries,
                           const Communicator& communicator);

}  // namespace eddyline
