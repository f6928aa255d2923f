#pragma once

#include <memory>

#include "discretization/grids/unstructured/mesh_geometry.hpp"
#include "kernels/solvers/linear_solver.hpp"

namespace eddyline {

/// A residual is weighted by the inverse of each cell's surface.
std::vector<float> norm_weights_of(const Subdomain& subdomain);

/// For -M G, assembled. Collective.
std::unique_ptr<LinearSolver> make_poisson_solver(MeshGeometry& geometry, const SolverSettings& settings);

}  // namespace eddyline
