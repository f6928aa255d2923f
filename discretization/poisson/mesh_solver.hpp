#pragma once

#include <memory>

#include "discretization/grids/unstructured/mesh_geometry.hpp"
#include "kernels/solvers/linear_solver.hpp"

namespace eddyline {

/// For -M G, assembled. Its residual is weighted by the inverse of each cell's surface. Collective.
std::unique_ptr<LinearSolver> make_poisson_solver(MeshGeometry& geometry, const SolverSettings& settings);

}  // namespace eddyline
