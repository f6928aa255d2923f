#include "discretization/unstructured/transport.hpp"

#include <cmath>

#include "discretization/incompressible/gradient_fields.hpp"
#include "discretization/unstructured/gradient_kernel.hpp"
#include "discretization/unstructured/least_squares.hpp"
#include "discretization/unstructured/momentum_kernels.hpp"
#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline {

template <int D>
Transport<D>::Transport(Stencil& stencil, const Metrics& metrics, const Boundaries& boundaries, const BodyForce& force,
                        const FlowSettings& settings, Field<Real>& tensors)
    : stencil_(stencil),
      metrics_(metrics),
      boundaries_(boundaries),
      force_(force),
      tensors_(tensors),
      viscosity_(settings.viscosity),
      model_(model_of(settings)) {
  const Mesh& mesh = stencil.mesh();
  const auto weights =
      gradient_weights(mesh, {mesh, boundaries.conditions()}, GradientKind::dirichlet, stencil.subdomain().cells);
  l_ = on_slots<float>(stencil, D, [&](Index /*face*/, Offset entry) { return weights[entry]; });

  const Layout layout = stencil.layout();
  conductance_ = {stencil.device(), layout.fluxes};
  launch(stencil.device(), {0, static_cast<Index>(layout.fluxes)},
         Axpy<Real>{{viscosity_, metrics.viscous_a.view().component(0)}, {}, conductance_.view()});
  if (has_model())
    width_ = stencil.on_cells<float>([&](Index cell) { return std::pow(mesh.cell_volume[cell], 1.0 / D); });
  if (has_stress() || settings.upwind > 0) source_ = {stencil.device(), layout.cells, D};
}

template <int D>
void Transport<D>::update_gradient(FieldView<Real> u) {
  const auto run = [&]<class Model>(const Model& model) {
    stencil_.run(u, VelocityGradient<D, Model>{stencil_.pattern(), l_.view(), u, tensors_.view(), model, width_.view(),
                                               eddy_viscosity()});
  };
  std::visit(run, model_);
}

template <int D>
void Transport<D>::update_stress() {
  if (has_model()) boundaries_.mirror_to_zero(eddy_viscosity());
  find_viscous_terms(has_model() ? eddy_viscosity() : View<Real>{}, source_.view());
}

template <int D>
void Transport<D>::find_viscous_terms(View<const Real> eddy, FieldView<Real> source) {
  stencil_.run(tensors_.view(), ViscousTerms<D>{.pattern = stencil_.pattern(),
                                                .S = metrics_.S.view(),
                                                .a = metrics_.viscous_a.view().component(0),
                                                .non_orthogonal = metrics_.non_orthogonal.view(),
                                                .inverse_volume = metrics_.inverse_volume.view(),
                                                .viscosity = viscosity_,
                                                .gradient = tensors_.view(),
                                                .eddy_viscosity = eddy,
                                                .conductance = conductance_.view(),
                                                .source = source});
}

template <int D>
void Transport<D>::evaluate(const Stage& stage) {
  with_flux_kind(stage, [&](auto flux) {
    stencil_.run(stage.u, Momentum<D, flux>{.pattern = stencil_.pattern(),
                                            .S = metrics_.S.view(),
                                            .conductance = conductance_.view(),
                                            .inverse_volume = metrics_.inverse_volume.view(),
                                            .source = source_.view(),
                                            .update = {stage, force_}});
  });
}

template <int D>
FastestRates Transport<D>::fastest_rates(FieldView<Real> u, View<const Real> f, RateWeights weights,
                                         FieldView<Real> rates) {
  const auto totals =
      stencil_.run(u, StabilityRates<D>{.pattern = stencil_.pattern(),
                                        .S = metrics_.is_irregular ? metrics_.S.view() : FieldView<const Real>{},
                                        .u = u,
                                        .f = f,
                                        .conductance = conductance_.view(),
                                        .inverse_volume = metrics_.inverse_volume.view(),
                                        .weights = weights,
                                        .rates = rates});
  return {.weighted = totals.maximum(0), .convection = totals.maximum(1)};
}

template <int D>
void Transport<D>::derive_fields(FieldView<Real> u, FlowFields& fields) {
  if (!has_stress()) update_gradient(u);
  download_gradient_fields(tensors_, D, stencil_.layout().cells, fields);
}

template class Transport<2>;
template class Transport<3>;

}  // namespace eddyline
