/// Joins the [boundary.NAME] tables of a case, and its lists of boundaries, to the boundaries of a grid. All calls are
/// collective, and throw `InputError`.
#pragma once

#include <vector>

#include "core/parallel/communicator.hpp"
#include "drivers/case/case.hpp"
#include "drivers/grids/grid_boundaries.hpp"

namespace eddyline {

/// What a case says of a grid's boundaries.
struct FittedBoundaries {
  std::vector<std::string> names;             ///< Of each of the grid's.
  std::vector<const BoundaryEntry*> entries;  ///< Likewise, among the case's. Null if it has no open faces.
  BoundaryGroups groups;
};

/// Carries out the entries' `where` and periodic pairs.
void make_periodic_pairs(const Case& definition, const Communicator& communicator, GridBoundaries& boundaries);

/// Does that too. Refuses an entry without a boundary, a boundary with open faces and no entry, and a list that names
/// one with no open faces.
FittedBoundaries fit_boundaries(const Case& definition, const Communicator& communicator, GridBoundaries& boundaries);

/// Refuses a velocity that is not finite on one of its faces at t = 0, and warns of a wall that moves across itself.
void check_velocities(const FittedBoundaries& fitted, const GridBoundaries& boundaries,
                      const Communicator& communicator);

}  // namespace eddyline
