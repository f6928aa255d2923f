/// R on an unstructured mesh: convection, viscosity and the body force. Every call is collective.
#pragma once

#include "discretization/incompressible/body_force.hpp"
#include "discretization/incompressible/boundaries.hpp"
#include "discretization/incompressible/eddy_viscosity.hpp"
#include "discretization/unstructured/metrics.hpp"

namespace eddyline {

/// Its operations are those of `Operators`.
template <int D>
class Transport {
 public:
  /// `tensors` is work space for D times D components, and one more that keeps the eddy viscosity.
  Transport(Stencil& stencil, const Metrics& metrics, const Boundaries& boundaries, const BodyForce& force,
            const FlowSettings& settings, Field<Real>& tensors);

  void update_viscosity(FieldView<Real> u);
  void evaluate(const Stage& stage);
  FastestRates fastest_rates(FieldView<Real> u, View<const Real> f, RateWeights weights, FieldView<Real> rates);
  void derive_fields(FieldView<Real> u, FlowFields& fields);

 private:
  bool has_model() const { return !std::holds_alternative<Laminar>(model_); }
  View<Real> eddy_viscosity() { return tensors_.view().component(D * D); }
  void update_gradient(FieldView<Real> u);

  Stencil& stencil_;
  const Metrics& metrics_;
  const Boundaries& boundaries_;
  const BodyForce& force_;
  Field<Real>& tensors_;
  Real viscosity_;
  AnyEddyViscosity model_;
  Field<float> l_;
  Array<float> width_;
  Array<Real> conductance_;
  Field<Real> source_;  ///< Empty if there is neither a model nor a correction.
};

extern template class Transport<2>;
extern template class Transport<3>;

}  // namespace eddyline
