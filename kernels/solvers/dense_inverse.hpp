#pragma once

#include <vector>

#include "core/types.hpp"

namespace eddyline {

/// The pseudo-inverse of a small symmetric matrix of `size` rows that has no negative eigenvalue. Eigenvalues below
/// `cutoff` times the largest count as zero.
std::vector<Real> pseudo_inverse(const std::vector<Real>& matrix, int size, Real cutoff);

}  // namespace eddyline
