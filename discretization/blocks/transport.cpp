#include "discretization/blocks/transport.hpp"

#include <cmath>

#include "discretization/incompressible/gradient_fields.hpp"

namespace eddyline::blocks {

template <int D>
Transport<D>::Transport(FlowGeometry& geometry, const Boundaries& boundaries, const BodyForce& force,
                        const FlowSettings& settings)
    : geometry_(geometry),
      stencil_(geometry.stencil()),
      boundaries_(boundaries),
      force_(force),
      viscosity_(settings.viscosity),
      model_(model_of(settings)),
      weights_(stencil_.device(), geometry.viscous_weights()),
      walls_(geometry, settings.viscosity) {
  if (has_model()) tensors_ = new_tensors();
  if (has_model() || settings.upwind > 0) source_ = {stencil_.device(), geometry.layout().cells, D};
}

template <int D>
ViscosityView<D> Transport<D>::viscosity() const {
  return {.molecular = viscosity_,
          .eddy = has_model() ? tensors_.view().component(D * D) : View<const float>{},
          .weights = weights_.view(),
          .walls = walls_.view()};
}

template <int D>
void find_velocity_gradient(FlowGeometry& geometry, const WallLinks& walls, const AnyEddyViscosity& any_model,
                            FieldView<Real> u, Field<float>& tensors) {
  LeafStencil& stencil = geometry.stencil();
  const Real width = std::pow(geometry.topology().cell_volume(0), 1.0 / D);
  const auto run = [&]<class Model>(const Model& model) {
    stencil.run(u, Crossing::slope,
                VelocityGradient<D, Model>{stencil.view<D>(), geometry.apertures(), walls.view(), u, model, width,
                                           tensors.view(), tensors.view().component(D * D)});
  };
  std::visit(run, any_model);
}

template void find_velocity_gradient<2>(FlowGeometry&, const WallLinks&, const AnyEddyViscosity&, FieldView<Real>,
                                        Field<float>&);
template void find_velocity_gradient<3>(FlowGeometry&, const WallLinks&, const AnyEddyViscosity&, FieldView<Real>,
                                        Field<float>&);

template <int D>
void Transport<D>::update_stress() {
  const View<float> eddy_viscosity = tensors_.view().component(D * D);
  boundaries_.mirror_to_zero(eddy_viscosity);
  stencil_.run(
      tensors_.view(), Crossing::common,
      TransposedStress<D>{stencil_.view<D>(), geometry_.apertures(), tensors_.view(), eddy_viscosity, source_.view()});
}

template <int D>
void Transport<D>::evaluate(const Stage& stage) {
  with_flux_kind(stage, [&](auto flux) {
    stencil_.run(
        stage.u, Crossing::neighbour,
        Momentum<D, flux>{stencil_.view<D>(), geometry_.apertures(), viscosity(), source_.view(), {stage, force_}});
  });
}

template <int D>
FastestRates Transport<D>::fastest_rates(View<const Real> f, RateWeights weights, FieldView<Real> rates) {
  const auto totals =
      reduce(stencil_.device(), stencil_.rows(), StabilityRates<D>{stencil_.view<D>(), viscosity(), f, weights, rates});
  return {.weighted = totals.maximum(0), .convection = totals.maximum(1)};
}

template <int D>
void Transport<D>::derive_fields(FieldView<Real> u, FlowFields& fields) {
  if (has_model()) return download_gradient_fields(tensors_, D, stencil_.rows().size(), fields);
  Field<float> tensors = new_tensors();
  find_velocity_gradient<D>(geometry_, walls_, model_, u, tensors);
  download_gradient_fields(tensors, D, stencil_.rows().size(), fields);
}

template class Transport<2>;
template class Transport<3>;

}  // namespace eddyline::blocks
