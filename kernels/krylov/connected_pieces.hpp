#pragma once

#include "kernels/krylov/null_space.hpp"
#include "kernels/matrices/sell_matrix.hpp"

namespace eddyline {

/// Of a matrix on a device. That finds the connected pieces of each rank, which make a small matrix with the same
/// regions. Collective.
SingularRegions find_singular_regions(Device& device, const SellMatrix<Real>& A);

}  // namespace eddyline
