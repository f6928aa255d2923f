#pragma once

#include <memory>
#include <vector>

#include "kernels/amg/coarse_level.hpp"
#include "kernels/krylov/preconditioner.hpp"

namespace eddyline {

/// A symmetric V-cycle through `A` and its `coarse` levels, run by our kernels. Collective.
std::unique_ptr<Preconditioner> make_multigrid(Device& device, const Distribution& rows, const CsrMatrix& A,
                                               std::vector<CoarseLevel> coarse, const SolverSettings& settings);

}  // namespace eddyline
