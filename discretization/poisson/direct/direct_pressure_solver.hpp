#pragma once

#include <memory>

#include "discretization/poisson/pressure_solver.hpp"
#include "kernels/krylov/solver_settings.hpp"

namespace eddyline {

/// The direct solver of a box, or null if the settings leave this grid to their Krylov method. Throws `InputError` if
/// they demand it where it cannot apply. The grid must outlive it. Collective.
template <class Faces>
std::unique_ptr<PressureSolver<typename Faces::Value>> make_direct_pressure_solver(typename Faces::Geometry& grid,
                                                                                   const SolverSettings& settings);

}  // namespace eddyline
