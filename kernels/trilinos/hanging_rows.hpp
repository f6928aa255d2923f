/// Keeps MueLu's coarsening from stalling on rows that have no strong coupling.
///
/// MueLu measures a coupling by the diagonals of both rows. A sliver of a cut cell, or a droplet in gas, is far smaller
/// than its neighbours, so all its couplings count as weak and it stays an aggregate of its own on every level. Some
/// hundred such rows keep the hierarchy from ending, while each smoothed prolongation widens them until it is dense.
#pragma once

#include <MueLu_FactoryManagerBase.hpp>

namespace eddyline {

/// Lets each such row of a level join the aggregate of the row that it is coupled to most.
void attach_hanging_rows(MueLu::FactoryManagerBase& level);

/// If such a row sums to zero, nothing is left of it in the filtered matrix that smooths the prolongation, and MueLu's
/// estimate of the largest eigenvalue divides by its diagonal. This gives it one too small for the row to be smoothed.
void fill_filtered_diagonal(MueLu::FactoryManagerBase& level);

}  // namespace eddyline
