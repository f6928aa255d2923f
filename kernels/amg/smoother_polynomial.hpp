#pragma once

#include <vector>

#include "core/types.hpp"
#include "kernels/krylov/solver_settings.hpp"

namespace eddyline {

/// A smoother adds p(A) r to the solution, for a matrix with a unit diagonal. These are the coefficients of p, from
/// the constant up. The error is multiplied by 1 - A p(A), the product of (1 - A / root) over the smoother's roots.
std::vector<Real> smoother_polynomial(const SmootherSettings& smoother, Real max_eigenvalue);

}  // namespace eddyline
