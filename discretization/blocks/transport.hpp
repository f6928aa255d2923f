/// R on leaves: convection, viscosity and the body force. Every call is collective.
#pragma once

#include "discretization/blocks/wall_links.hpp"
#include "discretization/les/face_terms.hpp"

namespace eddyline::blocks {

/// `tensors` receives grad u, and then the model's eddy viscosity. The ghosts of u at the boundaries must be set.
template <int D>
void find_velocity_gradient(FlowGeometry& geometry, const WallLinks& walls, const AnyEddyViscosity& model,
                            FieldView<Real> u, Field<float>& tensors);

/// Its operations are those of `Operators`. The ghosts of u at the boundaries must be set.
template <int D>
class Transport {
 public:
  Transport(FlowGeometry& geometry, const Boundaries& boundaries, const BodyForce& force, const FlowSettings& settings);

  /// Whether there is a need for the next two calls.
  bool has_stress() const { return has_model(); }
  void update_gradient(FieldView<Real> u) { find_velocity_gradient<D>(geometry_, walls_, model_, u, tensors_); }
  void update_stress();
  StressFields<float> stress() { return {tensors_.view(), source_.view(), has_stress()}; }
  CoefficientView<float> weights() const { return weights_.view(); }

  void evaluate(const Stage& stage);
  FastestRates fastest_rates(View<const Real> f, RateWeights weights, FieldView<Real> rates);
  void derive_fields(FieldView<Real> u, FlowFields& fields);

 private:
  bool has_model() const { return !std::holds_alternative<Laminar>(model_); }
  Field<float> new_tensors() const { return {stencil_.device(), geometry_.layout().cells_and_ghosts, D * D + 1}; }
  ViscosityView<D> viscosity() const;

  FlowGeometry& geometry_;
  LeafStencil& stencil_;
  const Boundaries& boundaries_;
  const BodyForce& force_;
  Real viscosity_;
  AnyEddyViscosity model_;
  DeviceCoefficients<float> weights_;
  WallLinks walls_;
  Field<float> tensors_;  ///< With a model: the velocity gradient, and then the eddy viscosity.
  Field<float> source_;   ///< With a model or upwinding.
};

extern template class Transport<2>;
extern template class Transport<3>;

}  // namespace eddyline::blocks
