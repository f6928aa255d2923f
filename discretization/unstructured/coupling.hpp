/// Gamma, Gc and G on an unstructured mesh, and the solver of the pressure equation. Every call is collective.
#pragma once

#include <memory>

#include "discretization/incompressible/boundaries.hpp"
#include "discretization/unstructured/coupling_kernels.hpp"
#include "discretization/unstructured/metrics.hpp"

namespace eddyline {

/// Its operations are those of `Operators`.
template <int D>
class Coupling {
 public:
  /// `tensors` is work space for D times D components.
  Coupling(Stencil& stencil, const Metrics& metrics, const Boundaries& boundaries, const SolverSettings& settings,
           FieldView<Real> tensors);

  LinearSolver& solver() { return *solver_; }

  void map_to_faces(Real a, FieldView<Real> u, BoundaryValues values, Real b, View<Real> f);
  FluxBalance subtract_face_gradient(Real a, View<Real> p, View<const Real> f, View<Real> result, View<Real> deficit);
  void cell_gradient(View<Real> p, FieldView<Real> gradient);
  /// G and Gc of a `BuoyantJump`. The scalar's ghosts at the boundaries must be set.
  void find_buoyancy(View<Real> scalar, Real reference, View<const Real> rise, View<Real> faces, FieldView<Real> cells);

 private:
  template <class Jump>
  void gradient_of(View<Real> p, const Jump& jump, FieldView<Real> gradient);
  void store_gradient(const std::vector<Vec<float, 3>>& weights);
  MapView<D> map() const {
    return {stencil_.pattern(), metrics_.S.view(), metrics_.bias.view().component(0), metrics_.skew.view()};
  }

  Stencil& stencil_;
  const Metrics& metrics_;
  const Boundaries& boundaries_;
  FieldView<Real> tensors_;
  Field<float> l_;
  Field<float> reverse_l_;
  Field<Real> l_sum_;
  Field<Real> coefficient_;
  std::unique_ptr<LinearSolver> solver_;
};

extern template class Coupling<2>;
extern template class Coupling<3>;

}  // namespace eddyline
