#pragma once

#include <memory>

#include "kernels/krylov/preconditioner.hpp"

namespace eddyline {

/// The one that the settings choose. Collective.
std::unique_ptr<Preconditioner> make_preconditioner(Device& device, const Distribution& rows,
                                                    const LinearSystem& system, const SolverSettings& settings);

}  // namespace eddyline
