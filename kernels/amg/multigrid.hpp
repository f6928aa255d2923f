#pragma once

#include <memory>
#include <vector>

#include "kernels/amg/coarse_level.hpp"
#include "kernels/krylov/preconditioner.hpp"
#include "kernels/matrices/sell_matrix.hpp"

namespace eddyline {

/// A symmetric V-cycle with smoothed aggregation, set up on the device. If it takes new values, A must outlive it.
/// Collective.
std::unique_ptr<Preconditioner> make_multigrid(Device& device, SellMatrix<Real>& A, const SolverSettings& settings,
                                               const GivenAggregates& given = {});

/// The same cycle through `A` and `coarse` levels from the host. It takes no new values. Collective.
std::unique_ptr<Preconditioner> make_multigrid(Device& device, const Distribution& rows, const CsrMatrix& A,
                                               std::vector<CoarseLevel> coarse, const SolverSettings& settings);

}  // namespace eddyline
