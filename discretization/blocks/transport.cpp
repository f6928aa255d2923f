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
      weights_(stencil_.device(), geometry.viscous_weights()) {
  store_walls();
  if (!has_model()) return;
  tensors_ = new_tensors();
  source_ = {stencil_.device(), geometry.layout().cells, D};
}

template <int D>
void Transport<D>::store_walls() {
  const LeafTopology& topology = geometry_.topology();
  const int cells = topology.shape().cells();
  std::vector<Index> blocks(topology.leaf_count(), no_index);
  std::vector<Index> ghosts;
  std::vector<Real> rates;
  for (std::size_t link = 0; const WallLink& wall : geometry_.cuts().walls) {
    const Index leaf = wall.row / cells;
    if (blocks[leaf] == no_index) {
      blocks[leaf] = static_cast<Index>(std::ssize(ghosts) / cells);
      for (int i = 0; i < cells; ++i) ghosts.push_back(leaf * cells + i);
      rates.resize(ghosts.size(), 0);
    }
    const Offset at = Offset{blocks[leaf]} * cells + wall.row % cells;
    ghosts[at] = geometry_.wall_ghost(link++);
    rates[at] = viscosity_ * wall.conductance / (2 * topology.cell_volume(topology.leaf(leaf).level));
  }
  if (ghosts.empty()) return;
  wall_blocks_ = {stencil_.device(), blocks};
  wall_ghosts_ = {stencil_.device(), ghosts};
  wall_rates_ = {stencil_.device(), rates};
}

template <int D>
ViscosityView<D> Transport<D>::viscosity() const {
  const auto wall_bytes = static_cast<float>(wall_ghosts_.bytes() + wall_rates_.bytes());
  return {.molecular = viscosity_,
          .eddy = has_model() ? tensors_.view().component(D * D) : View<const float>{},
          .weights = weights_.view(),
          .walls = {wall_blocks_.view(), wall_ghosts_.view(), wall_rates_.view(),
                    wall_bytes / static_cast<float>(std::max(stencil_.rows().size(), 1))}};
}

template <int D>
void Transport<D>::update_gradient(FieldView<Real> u, Field<float>& tensors) {
  const Real width = std::pow(geometry_.topology().cell_volume(0), 1.0 / D);
  const auto run = [&]<class Model>(const Model& model) {
    stencil_.run(u, Crossing::slope,
                 VelocityGradient<D, Model>{stencil_.view<D>(), geometry_.apertures(), viscosity().walls, u, model,
                                            width, tensors.view(), tensors.view().component(D * D)});
  };
  std::visit(run, model_);
}

template <int D>
void Transport<D>::update_viscosity(FieldView<Real> u) {
  boundaries_.mirror_velocity<D>(BoundaryValues::given, Backflow::extrapolated, u);
  if (!has_model()) return;
  update_gradient(u, tensors_);
  const View<float> eddy_viscosity = tensors_.view().component(D * D);
  boundaries_.mirror_to_zero(eddy_viscosity);
  stencil_.run(
      tensors_.view(), Crossing::common,
      TransposedStress<D>{stencil_.view<D>(), geometry_.apertures(), tensors_.view(), eddy_viscosity, source_.view()});
}

template <int D>
void Transport<D>::evaluate(const Stage& stage) {
  boundaries_.mirror_velocity<D>(BoundaryValues::given, Backflow::at_rest, stage.u);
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
  update_gradient(u, tensors);
  download_gradient_fields(tensors, D, stencil_.rows().size(), fields);
}

template class Transport<2>;
template class Transport<3>;

}  // namespace eddyline::blocks
