#pragma once

#include "kernels/krylov/linear_system.hpp"
#include "kernels/krylov/solver_settings.hpp"
#include "kernels/trilinos/tpetra_matrix.hpp"

namespace eddyline {

using TpetraOperator = Tpetra::Operator<Real, int, long long>;

/// MueLu's own cycle for `A`, the matrix of `system`, as programs that work on Tpetra's vectors use it. Collective.
/// It is defined in muelu_hierarchy.cpp, so that MueLu's headers are compiled once.
Teuchos::RCP<TpetraOperator> muelu_operator(const Teuchos::RCP<TpetraMatrix>& A, const LinearSystem& system,
                                            SolverSettings settings);

}  // namespace eddyline
