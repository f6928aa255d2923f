#pragma once

#include <vector>

#include "kernels/halo/column_map.hpp"
#include "kernels/matrices/csr_matrix.hpp"

namespace eddyline {

/// The pseudo-inverse of a small symmetric matrix of `size` rows that has no negative eigenvalue. Eigenvalues below
/// `cutoff` times the largest count as zero.
std::vector<Real> pseudo_inverse(const std::vector<Real>& matrix, int size, Real cutoff);

/// Much cheaper, and as good for a right-hand side that has a solution: the inverse by Gauss-Jordan elimination, in
/// which a row whose pivot is below `cutoff` times its diagonal is held at zero. The matrix need not be symmetric.
std::vector<Real> pinned_inverse(const std::vector<Real>& matrix, int size, Real cutoff);

/// This rank's rows of the inverse of a distributed matrix, by one of the two. Multiplying by them gathers the whole
/// vector. Collective.
CsrMatrix invert_level(const Distribution& rows, const CsrMatrix& A, decltype(pseudo_inverse) invert);

/// Of a symmetric tridiagonal matrix, from its diagonal and the `squares` of the entries beside that.
Real largest_eigenvalue(const std::vector<Real>& diagonal, const std::vector<Real>& squares);

}  // namespace eddyline
