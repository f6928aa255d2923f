#pragma once

#include <memory>

#include "discretization/poisson/pressure_solver.hpp"
#include "kernels/solvers/linear_solver.hpp"

namespace eddyline {

/// Whether a matrix stays the same, so that a solve can start from the solutions of earlier ones.
enum class Coefficients { constant, variable };

/// A preconditioned Krylov method.
template <class T>
std::unique_ptr<PressureSolver<T>> make_krylov_pressure_solver(Device& device, std::unique_ptr<LinearSolver> solver,
                                                               Coefficients coefficients);

}  // namespace eddyline
