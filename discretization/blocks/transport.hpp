/// R on leaves: convection, viscosity and the body force. Every call is collective.
#pragma once

#include "discretization/blocks/wall_links.hpp"

namespace eddyline::blocks {

/// `tensors` receives grad u, and then the model's eddy viscosity. The ghosts of u at the boundaries must be set.
template <int D>
void find_velocity_gradient(FlowGeometry& geometry, const WallLinks& walls, const AnyEddyViscosity& model,
                            FieldView<Real> u, Field<float>& tensors);

/// Its operations are those of `Operators`.
template <int D>
class Transport {
 public:
  Transport(FlowGeometry& geometry, const Boundaries& boundaries, const BodyForce& force, const FlowSettings& settings);

  void update_viscosity(FieldView<Real> u);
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
  Field<float> source_;   ///< With a model.
};

extern template class Transport<2>;
extern template class Transport<3>;

}  // namespace eddyline::blocks
