#include "discretization/poisson/mesh_solver.hpp"

#include "core/parallel/threaded_lists.hpp"
#include "discretization/poisson/mesh_matrix_kernels.hpp"
#include "kernels/krylov/collective_allocate.hpp"
#include "kernels/krylov/stored_operator.hpp"

namespace eddyline {
namespace {

SellMatrix<Real> poisson_matrix(const Stencil& stencil, View<const Real> coefficients) {
  Device& device = stencil.device();
  const Range all{0, stencil.rows().owned()};
  Offsets start(device, all.end);
  AssemblePoisson kernel{stencil.pattern(), coefficients, stencil.first_boundary_ghost(), start.view()};
  launch(device, all, kernel);
  const Index entries = start.accumulate();
  Array<Index> column(device, entries);
  Array<Real> value(device, entries);
  kernel.column = column.view();
  kernel.value = value.view();
  launch(device, all, kernel);

  const CsrView rows{{.rows = all.end, .start = start.view()}, column.view(), entries};
  SellMatrix<Real> A(device, slice_rows(device, rows, stencil.rows(), stencil.map()));
  A.take(value.view());
  A.fix_values();
  return A;
}

/// All but the matrix.
LinearSystem describe_rows(const Subdomain& subdomain, const SolverSettings& settings) {
  const Mesh& mesh = subdomain.mesh;
  const Index rows = subdomain.cell_count();
  const std::vector<Real> surfaces = tabulate(mesh.cell_count(), [&](Index cell) { return surface_of(mesh, cell); });
  LinearSystem system{.volumes = tabulate(rows, [&](Index row) { return mesh.cell_volume[subdomain.cells[row]]; }),
                      .norm_weights = tabulate(
                          rows, [&](Index row) { return static_cast<float>(1 / surfaces[subdomain.cells[row]]); })};
  if (settings.preconditioner != PreconditionerType::muelu) return system;
  system.dimension = mesh.dimension;
  for (const Index cell : subdomain.cells) {
    for (int axis = 0; axis < mesh.dimension; ++axis) system.coordinates.push_back(mesh.cell_centre[cell][axis]);
  }
  return system;
}

}  // namespace

std::unique_ptr<LinearSolver> make_poisson_solver(MeshGeometry& geometry, const SolverSettings& settings) {
  const Stencil& stencil = geometry.stencil();
  const auto A = collective_allocate(stencil.communicator(), [&] {
    return std::make_shared<StoredOperator>(poisson_matrix(stencil, geometry.gradient_coefficients().view()));
  });
  return std::make_unique<LinearSolver>(geometry.device(), A, describe_rows(stencil.subdomain(), settings), settings);
}

}  // namespace eddyline
