/// The matrices that the benchmarks run on. Every call is collective.
#pragma once

#include "core/parallel/communicator.hpp"
#include "kernels/krylov/linear_system.hpp"
#include "meshes/shares/subdomain.hpp"

namespace eddyline {

/// The largest n for which the rows of P(n) have 32-bit numbers.
constexpr int max_cube_size = 1290;

/// P(n): the seven-point Laplacian on n^3 cells, with 6 on the diagonal, -1 beside it and zero beyond the sides.
/// Each rank has a slab of planes.
LinearSystem cube_laplacian(int n, const Communicator& communicator);

/// The two-point Laplacian of a mesh: a face's coefficient is its area over the normal
/// distance between its cells. The value is zero on the boundaries that `is_fixed` marks; no flux crosses the others.
LinearSystem mesh_laplacian(const Subdomain& subdomain, const std::vector<bool>& is_fixed,
                            const Communicator& communicator);

}  // namespace eddyline
