/// Gradients fitted to the differences across a cell's faces, with weights 1 / |d|^2.
#pragma once

#include <span>
#include <vector>

#include "discretization/unstructured/link.hpp"

namespace eddyline {

enum class GradientKind {
  neumann,   ///< Nothing varies across any boundary. The map to faces uses it, since it needs no boundary value.
  dirichlet  ///< The ghosts take part. The viscous terms use it, and so it is scaled down in slivers.
};

/// For each entry of `mesh.cell_faces`, the vector l in grad u = sum (u_N - u_P) l^T. It is zero outside `cells`.
std::vector<Vec<float, 3>> gradient_weights(const Mesh& mesh, const BoundaryTypes& types, GradientKind kind,
                                            std::span<const Index> cells);

}  // namespace eddyline
