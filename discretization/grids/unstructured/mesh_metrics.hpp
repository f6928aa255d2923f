/// The arrays behind `MeshFaces`, which kernels make from a mesh. Every call that is not `const` is collective.
#pragma once

#include "discretization/boundaries/boundary_condition.hpp"
#include "discretization/grids/unstructured/mesh_faces.hpp"
#include "discretization/grids/unstructured/stencil.hpp"

namespace eddyline {

class MeshMetrics {
 public:
  /// The stencil must outlive them. There is a condition for each of the mesh's boundaries.
  MeshMetrics(Stencil& stencil, std::vector<BoundaryCondition> conditions);

  /// Whether any face is skewed or not orthogonal, or lies between cells of different size, by more than round-off.
  bool is_irregular() const { return is_irregular_; }
  /// For each slot.
  const Array<Real>& gradient_coefficients() const { return c_; }

  template <class T, int D>
  MeshFaces<T, D> faces(Variable variable) {
    if (variable == Variable::balanced_force || variable == Variable::scalar) add_metrics_of(variable);
    const Field<float>& l = variable == Variable::velocity ? velocity_l_
                            : variable == Variable::scalar ? scalar_l_
                                                           : interior_l_;
    return {stencil_.pattern(),
            inverse_volume_.view(),
            widths_.view(),
            S_.view(),
            c_.view(),
            a_.view(),
            l.view(),
            d_.view(),
            biases_.view(),
            skews_.view(),
            remainders_.view(),
            reverse_l_.view(),
            l_sum_.view(),
            lopsidedness_.view(),
            stress_limiters_.view()};
  }

 private:
  struct Links;

  void store_plain_metrics(const Links& links, View<const Real> half_bounds);
  void store_irregular_metrics(const Links& links);
  Field<float> fit_gradients(const Links& links, Variable variable, View<float> stress_limiters) const;
  /// Makes what few flows need, unless it is there.
  void add_metrics_of(Variable variable);

  template <class T>
  Field<T> vectors_on_slots() const {
    return {stencil_.device(), stencil_.layout().fluxes, stencil_.mesh().dimension};
  }

  Stencil& stencil_;
  std::vector<BoundaryCondition> conditions_;
  bool is_irregular_ = false;

  Array<Real> inverse_volume_;
  Array<float> widths_;
  Field<Real> S_;
  Array<Real> c_;
  Array<Real> a_;  ///< Zero on an outflow.
  Field<Real> d_;
  Field<float> velocity_l_;
  Field<float> scalar_l_;

  /// The corrections. They are exactly equal or opposite in the two slots of a face, so single precision spoils no
  /// symmetry.
  Array<float> biases_;
  Field<float> skews_;
  Field<float> remainders_;
  Field<float> interior_l_;
  Field<float> reverse_l_;
  Field<Real> l_sum_;
  Array<float> lopsidedness_;
  Array<float> stress_limiters_;
};

}  // namespace eddyline
