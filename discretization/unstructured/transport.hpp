/// R on an unstructured mesh: convection, viscosity and the body force. Every call is collective.
#pragma once

#include "discretization/incompressible/body_force.hpp"
#include "discretization/incompressible/boundaries.hpp"
#include "discretization/incompressible/eddy_viscosity.hpp"
#include "discretization/les/face_terms.hpp"
#include "discretization/unstructured/metrics.hpp"

namespace eddyline {

/// Its operations are those of `Operators`. The ghosts of u at the boundaries must be set.
template <int D>
class Transport {
 public:
  /// `tensors` is work space for D times D components, and one more that keeps the eddy viscosity.
  Transport(Stencil& stencil, const Metrics& metrics, const Boundaries& boundaries, const BodyForce& force,
            const FlowSettings& settings, Field<Real>& tensors);

  /// Whether there is a model or a correction, and so a need for the next two calls.
  bool has_stress() const { return has_model() || (metrics_.is_irregular && viscosity_ > 0); }
  void update_gradient(FieldView<Real> u);
  void update_stress();
  /// The part of that stress's source that is not the model's.
  void find_molecular_source(FieldView<Real> source) { find_viscous_terms({}, source); }
  StressFields<Real> stress() {
    return {has_model() ? tensors_.view() : FieldView<Real>{}, source_.view(), has_stress()};
  }
  View<const float> widths() const { return width_.view(); }

  void evaluate(const Stage& stage);
  FastestRates fastest_rates(FieldView<Real> u, View<const Real> f, RateWeights weights, FieldView<Real> rates);
  void derive_fields(FieldView<Real> u, FlowFields& fields);

 private:
  bool has_model() const { return !std::holds_alternative<Laminar>(model_); }
  View<Real> eddy_viscosity() { return tensors_.view().component(D * D); }
  void find_viscous_terms(View<const Real> eddy, FieldView<Real> source);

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
  Field<Real> source_;  ///< Empty if there is neither a stress nor upwinding.
};

extern template class Transport<2>;
extern template class Transport<3>;

}  // namespace eddyline
