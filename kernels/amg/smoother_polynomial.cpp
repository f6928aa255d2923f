#include "kernels/amg/smoother_polynomial.hpp"

#include <cmath>
#include <numbers>

namespace eddyline {

std::vector<Real> smoother_polynomial(const SmootherSettings& smoother, Real max_eigenvalue) {
  const Real lower = max_eigenvalue / smoother.eigenvalue_ratio;
  const Real upper = max_eigenvalue * smoother.boost;
  std::vector<Real> error{1};
  for (int k = 0; k < smoother.degree; ++k) {
    const Real node = std::cos(std::numbers::pi * (k + 0.5) / smoother.degree);
    const Real root = smoother.type == SmootherSettings::Type::jacobi ? 1 / smoother.damping
                                                                      : (upper + lower + (upper - lower) * node) / 2;
    error.push_back(0);
    for (int power = k + 1; power > 0; --power) error[power] -= error[power - 1] / root;
  }
  std::vector<Real> p(error.begin() + 1, error.end());
  for (Real& coefficient : p) coefficient = -coefficient;
  return p;
}

}  // namespace eddyline
