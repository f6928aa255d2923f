#pragma once

#include <memory>

#include "discretization/blocks/leaves/leaf_stencil.hpp"
#include "discretization/blocks/poisson/moving_preconditioner.hpp"
#include "kernels/solvers/linear_solver.hpp"

namespace eddyline::blocks {

/// The stencil was made with the system's coefficients, and `on_device` holds them; both must outlive the solver. Any
/// preconditioner but BlockMG is built from an assembled matrix. Collective.
std::unique_ptr<LinearSolver> make_block_solver(LeafStencil& stencil, const BlockSystem& system,
                                                CoefficientView<Real> on_device, const SolverSettings& settings);

struct MovingSolver {
  std::unique_ptr<LinearSolver> solver;
  MovingPreconditioner* preconditioner;  ///< The solver's.
};

/// The same for coefficients `on_device` that are those of the system times a factor which changes.
MovingSolver make_moving_solver(LeafStencil& stencil, const BlockSystem& system, CoefficientView<Real> on_device,
                                const SolverSettings& settings);

}  // namespace eddyline::blocks
