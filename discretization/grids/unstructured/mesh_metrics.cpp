#include "discretization/grids/unstructured/mesh_metrics.hpp"

#include "core/device/launch.hpp"
#include "core/memory/mirror.hpp"
#include "discretization/grids/unstructured/least_squares.hpp"
#include "discretization/grids/unstructured/metric_kernels.hpp"

namespace eddyline {

/// What all metrics are made from. It takes more memory than they do, and is not kept.
struct MeshMetrics::Links {
  LinkTable table;
  Mirror<Offset> slots;
  Range rows;
  bool is_irregular;
  Array<float> gradient_errors;

  Links(const Stencil& stencil, const std::vector<BoundaryCondition>& conditions)
      : table(stencil.device(), stencil.subdomain(), conditions),
        slots(stencil.device(), stencil.positions()),
        rows{0, stencil.layout().cells},
        is_irregular(stencil.communicator().any(table.is_irregular())),
        gradient_errors(stencil.device(), is_irregular ? table.cells().size() : 0) {
    if (is_irregular) launch(table.device(), table.cells(), FindGradientErrors{table.view(), gradient_errors.view()});
  }

  ViscousSplit split() const { return {gradient_errors.view()}; }
};

MeshMetrics::MeshMetrics(Stencil& stencil, std::vector<BoundaryCondition> conditions)
    : stencil_(stencil), conditions_(std::move(conditions)) {
  const Links links(stencil, conditions_);
  is_irregular_ = links.is_irregular;
  if (is_irregular_) {
    store_irregular_metrics(links);
    stress_limiters_ = {stencil.device(), stencil.layout().cells_and_ghosts};
  } else {
    store_plain_metrics(links, {});
  }
  velocity_l_ = fit_gradients(links, Variable::velocity, stress_limiters_.view());
  if (is_irregular_) stencil.exchange_halo(FieldView<float>{stress_limiters_.data()});
}

void MeshMetrics::store_plain_metrics(const Links& links, View<const Real> half_bounds) {
  Device& device = stencil_.device();
  const Layout layout = stencil_.layout();
  inverse_volume_ = {device, layout.cells};
  widths_ = {device, layout.cells};
  S_ = vectors_on_slots<Real>();
  a_ = {device, layout.fluxes};
  c_ = {device, layout.fluxes};
  launch(device, links.rows,
         StoreMetrics{links.table.view(), links.split(), half_bounds, links.slots.view(), inverse_volume_.view(),
                      widths_.view(), S_.view(), a_.view(), c_.view()});
}

void MeshMetrics::store_irregular_metrics(const Links& links) {
  Device& device = stencil_.device();
  const LinkTable& table = links.table;
  Array<Vec<float, 3>> gradient_weights(device, table.entries());
  Array<Vec3> norms(device, table.cells().size());
  Array<Real> half_bounds(device, table.entries());
  const MapWeights weights{table.view(), gradient_weights.view()};
  launch(device, table.cells(), FitInteriorGradients{table.view(), gradient_weights.view()});
  launch(device, table.cells(), FindMapNorms{weights, norms.view()});
  launch(device, table.cells(), FindHalfBounds{weights, norms.view(), half_bounds.view()});
  store_plain_metrics(links, half_bounds.view());

  const Layout layout = stencil_.layout();
  biases_ = {device, layout.fluxes};
  for (Field<float>* field : {&skews_, &remainders_, &interior_l_, &reverse_l_}) *field = vectors_on_slots<float>();
  l_sum_ = {device, layout.cells, layout.dimension};
  lopsidedness_ = {device, layout.cells};
  launch(device, links.rows,
         StoreCorrections{weights, links.split(), links.slots.view(), biases_.view(), skews_.view(), remainders_.view(),
                          interior_l_.view(), reverse_l_.view(), l_sum_.view(), lopsidedness_.view()});
}

Field<float> MeshMetrics::fit_gradients(const Links& links, Variable variable, View<float> stress_limiters) const {
  std::vector<char> has_value;
  for (const BoundaryCondition& condition : conditions_) {
    const Robin robin = variable == Variable::scalar ? condition.scalar.robin : condition.tangential_velocity;
    has_value.push_back(robin.is_neumann() ? 0 : 1);
  }
  const Mirror<char> on_device(stencil_.device(), has_value);
  Field<float> weights = vectors_on_slots<float>();
  launch(stencil_.device(), links.rows,
         FitViscousGradients{links.table.view(), links.split(), on_device.view(), links.slots.view(), weights.view(),
                             stress_limiters});
  return weights;
}

void MeshMetrics::add_metrics_of(Variable variable) {
  const bool lacks_weights = variable == Variable::scalar && scalar_l_.components() == 0;
  if (d_.components() > 0 && !lacks_weights) return;
  const Links links(stencil_, conditions_);
  if (lacks_weights) scalar_l_ = fit_gradients(links, variable, {});
  if (d_.components() > 0) return;
  d_ = vectors_on_slots<Real>();
  launch(stencil_.device(), links.rows, StoreOffsets{links.table.view(), links.slots.view(), d_.view()});
}

}  // namespace eddyline
