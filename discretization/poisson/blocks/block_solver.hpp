#pragma once

#include <memory>

#include "discretization/grids/blocks/block_geometry.hpp"
#include "discretization/grids/blocks/leaves/leaf_stencil.hpp"
#include "discretization/poisson/blocks/variable_preconditioner.hpp"
#include "kernels/solvers/linear_solver.hpp"

namespace eddyline::blocks {

/// The stencil was made with the system's coefficients, and `on_device` holds them; both must outlive the solver. Any
/// preconditioner but BlockMG is built from an assembled matrix. Collective.
std::unique_ptr<LinearSolver> make_block_solver(LeafStencil& stencil, const BlockSystem& system,
                                                CoefficientView<Real> on_device, const SolverSettings& settings);

/// -M G. The geometry must outlive it.
BlockSystem poisson_system(const BlockGeometry& geometry);
/// Its weights alone.
std::vector<float> norm_weights_of(const BlockCells& cells);

/// Its solver. Collective.
std::unique_ptr<LinearSolver> make_poisson_solver(BlockGeometry& geometry, const SolverSettings& settings);

struct VariableKrylov {
  std::unique_ptr<LinearSolver> solver;
  VariablePreconditioner* preconditioner;  ///< The solver's.
};

/// The same for coefficients `on_device` that are those of the system times a factor which changes.
VariableKrylov make_variable_krylov(LeafStencil& stencil, const BlockSystem& system, CoefficientView<Real> on_device,
                                    const SolverSettings& settings);

}  // namespace eddyline::blocks
