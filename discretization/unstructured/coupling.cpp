#include "discretization/unstructured/coupling.hpp"

#include "discretization/incompressible/upload_vectors.hpp"
#include "discretization/unstructured/face_gradient.hpp"
#include "discretization/unstructured/gradient_kernel.hpp"
#include "discretization/unstructured/least_squares.hpp"

namespace eddyline {

template <int D>
Coupling<D>::Coupling(Stencil& stencil, const Metrics& metrics, const Boundaries& boundaries,
                      const SolverSettings& settings, FieldView<Real> tensors)
    : stencil_(stencil), metrics_(metrics), boundaries_(boundaries), tensors_{tensors.data, tensors.stride, D * D} {
  const Mesh& mesh = stencil.mesh();
  const Subdomain& subdomain = stencil.subdomain();
  const BoundaryTypes types(mesh, boundaries.conditions());
  std::vector<Vec<float, 3>> weights;
  if (metrics.is_irregular) {
    weights = gradient_weights(mesh, types, GradientKind::neumann, subdomain.cells_within(overlap_layers - 1));
    store_gradient(weights);
  }
  std::vector<Real> coefficients = face_gradient_coefficients(subdomain, types, std::exchange(weights, {}));
  coefficient_ = on_slots<Real>(stencil, 1, [&](Index face, Offset /*entry*/) { return coefficients[face]; });

  const LinearSystem system = pressure_system(subdomain, stencil.rows(), std::exchange(coefficients, {}));
  solver_ = std::make_unique<LinearSolver>(stencil.device(), stencil.communicator(), system, settings);
}

template <int D>
void Coupling<D>::store_gradient(const std::vector<Vec<float, 3>>& weights) {
  const Mesh& mesh = stencil_.mesh();
  SlotValues<float> own(stencil_, D);
  SlotValues<float> reverse(stencil_, D);
  stencil_.for_each_slot([&](Index cell, Index face, Offset entry, Offset slot) {
    own.set(slot, weights[entry]);
    if (mesh.across(cell, face) != no_index) reverse.set(slot, weights[reverse_entry(mesh, cell, face)]);
  });
  l_ = own.upload();
  reverse_l_ = reverse.upload();

  std::vector<Vec3> sums;
  for (const Index cell : stencil_.subdomain().cells) {
    Vec3& sum = sums.emplace_back();
    for (Offset entry = mesh.cell_faces.start[cell]; entry < mesh.cell_faces.start[cell + 1]; ++entry) {
      sum += as<Real>(weights[entry]);
    }
  }
  l_sum_ = {stencil_.device(), std::ssize(sums), D};
  upload_vectors(sums, l_sum_);
}

template <int D>
void Coupling<D>::map_to_faces(Real a, FieldView<Real> u, BoundaryValues values, Real b, View<Real> f) {
  boundaries_.mirror_velocity<D>(values, Backflow::extrapolated, u);
  if (metrics_.is_irregular) stencil_.run(u, VelocityGradient<D, Laminar>{stencil_.pattern(), l_.view(), u, tensors_});
  stencil_.run(metrics_.is_irregular ? tensors_ : u, MapToFaces<D>{map(), a, u, tensors_, b, f});
}

template <int D>
FluxBalance Coupling<D>::subtract_face_gradient(Real a, View<Real> p, View<const Real> f, View<Real> result,
                                                View<Real> deficit) {
  boundaries_.mirror_pressure(p);
  const auto totals = stencil_.run({p.data}, SubtractFaceGradient{.pattern = stencil_.pattern(),
                                                                  .coefficient = coefficient_.view().component(0),
                                                                  .inverse_volume = metrics_.inverse_volume.view(),
                                                                  .weights = solver_->norm_weights(),
                                                                  .a = a,
                                                                  .p = p,
                                                                  .f = f,
                                                                  .result = result,
                                                                  .deficit = deficit});
  return {.squared_divergence = totals.sum(0), .squared_throughflow = totals.sum(1)};
}

template <int D>
void Coupling<D>::cell_gradient(View<Real> p, FieldView<Real> gradient) {
  boundaries_.mirror_pressure(p);
  gradient_of(p, PressureJump{p}, gradient);
}

template <int D>
void Coupling<D>::find_buoyancy(View<Real> scalar, Real reference, View<const Real> rise, View<Real> faces,
                                FieldView<Real> cells) {
  gradient_of(scalar, BuoyantJump{scalar, reference, rise, coefficient_.view().component(0), faces}, cells);
}

template <int D>
template <class Jump>
void Coupling<D>::gradient_of(View<Real> p, const Jump& jump, FieldView<Real> gradient) {
  const View<const Real> inverse_volume = metrics_.inverse_volume.view();
  stencil_.run({p.data}, CellGradient<D, Jump>{map(), inverse_volume, jump, gradient, tensors_});
  if (!metrics_.is_irregular) return;
  stencil_.run(tensors_, SkewGradient<D>{stencil_.pattern(), reverse_l_.view(), l_sum_.view(), inverse_volume, tensors_,
                                         gradient});
}

template class Coupling<2>;
template class Coupling<3>;

}  // namespace eddyline
