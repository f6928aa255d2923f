/// The arrays behind `MeshFaces`, which kernels make from a mesh. Every call that is not `const` is collective.
#pragma once

#include <variant>

#include "discretization/boundaries/boundary_condition.hpp"
#include "discretization/grids/unstructured/mesh_faces.hpp"
#include "discretization/grids/unstructured/stencil.hpp"

namespace eddyline {

/// What a flow knows beforehand of the metrics that it will read.
struct MetricNeeds {
  bool is_single = false;   ///< Whether its faces are of floats.
  bool has_scalar = false;  ///< Otherwise a scalar's weights are made when they are asked for, which takes longer.
};

class MeshMetrics {
 public:
  /// The stencil must outlive them. There is a condition for each of the mesh's boundaries.
  MeshMetrics(Stencil& stencil, std::vector<BoundaryCondition> conditions, const MetricNeeds& needs);

  /// Whether any face is skewed or not orthogonal, or lies between cells of different size, by more than round-off.
  bool is_irregular() const { return is_irregular_; }
  /// For each slot: a copy of the very numbers that the faces have.
  Array<Real> gradient_coefficients() const;

  /// T is the precision that they were made in.
  template <class T, int D>
  MeshFaces<T, D> faces(Variable variable) {
    if (variable == Variable::balanced_force || variable == Variable::scalar) add_metrics_of(variable);
    const Field<float>& l = variable == Variable::velocity ? velocity_l_
                            : variable == Variable::scalar ? scalar_l_
                                                           : interior_l_;
    const Plain<T>& plain = std::get<Plain<T>>(plain_);
    return {stencil_.pattern(),
            repeats_.view(),
            share_read_,
            plain.inverse_volume.view(),
            widths_.view(),
            plain.S.view(),
            plain.c.view(),
            plain.a.view(),
            l.view(),
            plain.d.view(),
            biases_.view(),
            skews_.view(),
            remainders_.view(),
            reverse_l_.view(),
            plain.l_sum.view(),
            lopsidedness_.view(),
            stress_limiters_.view()};
  }

 private:
  struct Links;

  /// Those in the precision of the flow. They are made in double, from differences of positions.
  template <class T>
  struct Plain {
    Array<T> inverse_volume;
    Field<T> S;
    Array<T> c;
    Array<T> a;  ///< Zero on an outflow.
    Field<T> d;
    Field<T> l_sum;
  };

  template <class T>
  void store_plain_metrics(const Links& links, View<const Real> half_bounds, Plain<T>& plain);
  template <class T>
  void store_irregular_metrics(const Links& links, Plain<T>& plain);
  template <class T>
  void store_offsets(Plain<T>& plain);
  template <class T>
  void find_repeats(const Plain<T>& plain);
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

  Array<Index> repeats_;
  float share_read_ = 1;
  std::variant<Plain<double>, Plain<float>> plain_;
  Array<float> widths_;
  Field<float> velocity_l_;
  Field<float> scalar_l_;

  /// The corrections. They are exactly equal or opposite in the two slots of a face, so single precision spoils no
  /// symmetry.
  Array<float> biases_;
  Field<float> skews_;
  Field<float> remainders_;
  Field<float> interior_l_;
  Field<float> reverse_l_;
  Array<float> lopsidedness_;
  Array<float> stress_limiters_;
};

}  // namespace eddyline
