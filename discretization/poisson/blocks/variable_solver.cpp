#include "discretization/poisson/blocks/variable_solver.hpp"

#include <algorithm>

#include "core/log.hpp"
#include "discretization/poisson/blocks/block_solver.hpp"
#include "discretization/poisson/krylov_pressure_solver.hpp"

namespace eddyline::blocks {
namespace {

/// Multigrid needs a fifth of these while its precision suffices.
constexpr int most_iterations_in_single = 100;

bool has_single_cycle(const SolverSettings& settings) {
  return settings.precision == Precision::fp32 &&
         (settings.preconditioner == PreconditionerType::block_multigrid || settings.has_algebraic_multigrid());
}

}  // namespace

VariableSolver::VariableSolver(BlockGeometry& geometry, CoefficientView<Real> coefficients, SolverSettings settings)
    : geometry_(geometry), coefficients_(coefficients), settings_(std::move(settings)) {
  make_inner();
}

void VariableSolver::make_inner() {
  SolverSettings settings = settings_;
  if (has_single_cycle(settings))
    settings.max_iterations = std::min(settings.max_iterations, most_iterations_in_single);
  inner_.reset();
  VariableKrylov made = make_variable_krylov(geometry_.stencil(), poisson_system(geometry_), coefficients_, settings);
  preconditioner_ = made.preconditioner;
  inner_ =
      make_krylov_pressure_solver<Real>(geometry_.device(), std::move(made.solver), eddyline::Coefficients::variable);
}

void VariableSolver::raise_precision() {
  if (!has_single_cycle(settings_)) return;
  settings_.precision = Precision::fp64;
  has_raised_precision_ = true;
  make_inner();
}

SolveReport VariableSolver::solve(View<Real> b, Real target, FirstGuess guess, View<Real> q) {
  SolveReport first = inner_->solve(b, target, guess, q);
  if (first.converged() || !has_single_cycle(settings_)) return first;
  log::info("The pressure's preconditioner goes on in double precision. In single precision, {}", first.failure);
  raise_precision();
  prepare_();
  SolveReport second = inner_->solve(b, target, guess, q);
  second.iterations += first.iterations;
  second.incompatibility = first.incompatibility;  // The first solve has taken that out of b.
  return second;
}

}  // namespace eddyline::blocks
