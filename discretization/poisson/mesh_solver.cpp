#include "discretization/poisson/mesh_solver.hpp"

#include <algorithm>

#include "kernels/matrices/csr_algebra.hpp"

namespace eddyline {
namespace {

/// Adds to an entry of the row that is being filled. Two cells may share several faces.
void accumulate(Index column, Real value, CsrMatrix& matrix) {
  const auto known = std::find(matrix.column.begin() + matrix.row_start.back(), matrix.column.end(), column);
  if (known == matrix.column.end()) return matrix.add(column, value);
  matrix.value[known - matrix.column.begin()] += value;
}

LinearSystem poisson_system(const Stencil& stencil, const std::vector<Real>& coefficients) {
  const Subdomain& subdomain = stencil.subdomain();
  const Distribution& rows = stencil.rows();
  const Mesh& mesh = subdomain.mesh;
  LinearSystem system{.dimension = mesh.dimension};
  CsrMatrix& matrix = system.matrix;
  LocalNumbers columns(rows);

  for (auto slot = stencil.positions().begin(); const Index cell : subdomain.cells) {
    Real diagonal = 0;
    for (const Index face : mesh.cell_faces[cell]) {
      const Index other = mesh.across(cell, face);
      const Real c = coefficients[*slot++];
      if (other == cell) continue;
      diagonal += other == no_index ? 2 * c : c;  // The ghost of an outflow holds -p.
      if (other != no_index) accumulate(columns.of(column_across(subdomain, rows, cell, face)), -c, matrix);
    }
    matrix.add(matrix.rows(), diagonal);
    matrix.close_row();
    for (int axis = 0; axis < mesh.dimension; ++axis) system.coordinates.push_back(mesh.cell_centre[cell][axis]);
    system.volumes.push_back(mesh.cell_volume[cell]);
    system.norm_weights.push_back(static_cast<float>(1 / surface_of(mesh, cell)));
  }
  matrix.column_ids = columns.ids();
  return system;
}

}  // namespace

std::unique_ptr<LinearSolver> make_poisson_solver(MeshGeometry& geometry, const SolverSettings& settings) {
  const LinearSystem system = poisson_system(geometry.stencil(), geometry.gradient_coefficients());
  return std::make_unique<LinearSolver>(geometry.device(), geometry.communicator(), system, settings);
}

}  // namespace eddyline
