#include "discretization/unstructured/transport.hpp"

#include <cmath>

#include "discretization/unstructured/gradient_kernel.hpp"
#include "discretization/unstructured/least_squares.hpp"
#include "discretization/unstructured/momentum_kernels.hpp"
#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline {
namespace {

AnyEddyViscosity model_of(const FlowSettings& settings) {
  const Real c = settings.eddy_constant.value_or(default_constant(settings.eddy_model));
  switch (settings.eddy_model) {
    case EddyModel::wale: return Wale{c};
    case EddyModel::smagorinsky: return Smagorinsky{c};
    case EddyModel::vreman: return Vreman{c};
    case EddyModel::none: break;
  }
  return Laminar{};
}

}  // namespace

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
  const auto weights = gradient_weights(mesh, boundaries.types(), GradientKind::dirichlet, stencil.subdomain().cells);
  l_ = on_slots<float>(stencil, D, [&](Index /*face*/, Offset entry) { return weights[entry]; });

  const Layout layout = stencil.layout();
  conductance_ = {stencil.device(), layout.fluxes};
  launch(stencil.device(), {0, static_cast<Index>(layout.fluxes)},
         Axpy<Real>{{viscosity_, metrics.viscous_a.view().component(0)}, {}, conductance_.view()});
  if (has_model())
    width_ = stencil.on_cells<float>([&](Index cell) { return std::pow(mesh.cell_volume[cell], 1.0 / D); });
  if (has_model() || (metrics.is_irregular && viscosity_ > 0)) source_ = {stencil.device(), layout.cells, D};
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
void Transport<D>::update_viscosity(FieldView<Real> u) {
  boundaries_.mirror_velocity<D>(BoundaryValues::given, Backflow::extrapolated, u);
  if (source_.components() == 0) return;
  update_gradient(u);
  if (has_model()) boundaries_.mirror_to_zero(eddy_viscosity());
  stencil_.run(tensors_.view(), ViscousTerms<D>{.pattern = stencil_.pattern(),
                                                .S = metrics_.S.view(),
                                                .a = metrics_.viscous_a.view().component(0),
                                                .non_orthogonal = metrics_.non_orthogonal.view(),
                                                .inverse_volume = metrics_.inverse_volume.view(),
                                                .viscosity = viscosity_,
                                                .gradient = tensors_.view(),
                                                .eddy_viscosity = has_model() ? eddy_viscosity() : View<Real>{},
                                                .conductance = conductance_.view(),
                                                .source = source_.view()});
}

template <int D>
void Transport<D>::evaluate(const Stage& stage) {
  boundaries_.mirror_velocity<D>(BoundaryValues::given, Backflow::at_rest, stage.u);
  switch (stage.flux_kind) {
    case StageFlux::given: return run_stage<StageFlux::given>(stage);
    case StageFlux::leading: return run_stage<StageFlux::leading>(stage);
    case StageFlux::following: return run_stage<StageFlux::following>(stage);
  }
}

template <int D>
template <StageFlux Flux>
void Transport<D>::run_stage(const Stage& stage) {
  Momentum<D, Flux> kernel{.pattern = stencil_.pattern(),
                           .S = metrics_.S.view(),
                           .conductance = conductance_.view(),
                           .inverse_volume = metrics_.inverse_volume.view(),
                           .source = {1, source_.view()},
                           .force = {1, force_.field()},
                           .uniform_force = {},
                           .stage = stage};
  for (int axis = 0; axis < D; ++axis) kernel.uniform_force[axis] = force_.uniform()[axis];
  stencil_.run(stage.u, kernel);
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
Vec3 Transport<D>::force_on(Index boundary, FieldView<const Real> u, View<const Real> p) {
  const BoundaryForce<D> kernel{boundaries_.view(), metrics_.S.view(), conductance_.view(), u, p};
  const auto totals = reduce(stencil_.device(), stencil_.communicator(), boundaries_.faces_of(boundary), kernel);
  Vec3 force{};
  for (int axis = 0; axis < D; ++axis) force[axis] = totals.sum(axis);
  return force;
}

template <int D>
void Transport<D>::derive_fields(FieldView<Real> u, FlowFields& fields) {
  const Index cells = stencil_.layout().cells;
  update_gradient(u);
  fields.eddy_viscosity = tensors_.download(D * D, cells);
  fields.q_criterion.assign(cells, 0);  // -tr(g g) / 2
  for (int i = 0; i < D; ++i) {
    for (int j = 0; j < D; ++j) {
      const std::vector<Real> g_ij = tensors_.download(i * D + j, cells);
      const std::vector<Real> g_ji = tensors_.download(j * D + i, cells);
      for (Index row = 0; row < cells; ++row) fields.q_criterion[row] -= 0.5 * g_ij[row] * g_ji[row];
    }
  }
}

template class Transport<2>;
template class Transport<3>;

}  // namespace eddyline
