#include "discretization/grids/unstructured/mesh_metrics.hpp"

#include "core/device/launch.hpp"
#include "core/memory/large_vector.hpp"
#include "core/memory/mirror.hpp"
#include "core/parallel/threaded_lists.hpp"
#include "discretization/grids/unstructured/least_squares.hpp"
#include "discretization/grids/unstructured/metric_kernels.hpp"
#include "discretization/grids/unstructured/repeated_slices.hpp"

namespace eddyline {
namespace {

Array<Real> half_bounds_of(const LinkTable& table, const MapWeights& weights) {
  Device& device = table.device();
  Array<Vec3> norms(device, table.cells().size());
  {
    Array<SymmetricEntries> of_far_faces(device, table.entries());
    launch(device, table.cells(), SumFarFaces{weights, of_far_faces.view()});
    launch(device, table.cells(), FindMapNorms{weights, of_far_faces.view(), norms.view()});
  }
  Array<Real> half_bounds(device, table.entries());
  launch(device, table.cells(), FindHalfBounds{weights, norms.view(), half_bounds.view()});
  return half_bounds;
}

}  // namespace

/// What all metrics are made from. It takes more memory than they do, and is not kept.
struct MeshMetrics::Links {
  LinkTable table;
  Mirror<Index> slots;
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

MeshMetrics::MeshMetrics(Stencil& stencil, std::vector<BoundaryCondition> conditions, const MetricNeeds& needs)
    : stencil_(stencil), conditions_(std::move(conditions)), repeats_(stencil.device(), stencil.slice_count()) {
  if (needs.is_single) plain_ = Plain<float>();
  const Links links(stencil, conditions_);
  is_irregular_ = links.is_irregular;
  if (is_irregular_) {
    std::visit([&](auto& plain) { store_irregular_metrics(links, plain); }, plain_);
    stress_limiters_ = {stencil.device(), stencil.layout().cells_and_ghosts};
  } else {
    std::visit([&](auto& plain) { store_plain_metrics(links, {}, plain); }, plain_);
  }
  velocity_l_ = fit_gradients(links, Variable::velocity, stress_limiters_.view());
  if (needs.has_scalar) scalar_l_ = fit_gradients(links, Variable::scalar, {});
  if (is_irregular_) stencil.exchange_halo(FieldView<float>{stress_limiters_.data()});
  std::visit([&](const auto& plain) { find_repeats(plain); }, plain_);
}

Array<Real> MeshMetrics::gradient_coefficients() const {
  const auto slots = static_cast<Index>(stencil_.layout().fluxes);
  Array<Real> copy(stencil_.device(), slots);
  if (const auto* single = std::get_if<Plain<float>>(&plain_)) {
    launch(stencil_.device(), {0, slots}, Convert<float, Real>{single->c.view(), copy.view()});
  } else {
    stencil_.device().copy(std::get<Plain<Real>>(plain_).c.data(), copy.bytes(), copy.data(), Stream::main);
  }
  return copy;
}

template <class T>
void MeshMetrics::store_plain_metrics(const Links& links, View<const Real> half_bounds, Plain<T>& plain) {
  Device& device = stencil_.device();
  const Layout layout = stencil_.layout();
  widths_ = {device, layout.cells};
  plain.inverse_volume = {device, layout.cells};
  plain.S = vectors_on_slots<T>();
  plain.a = {device, layout.fluxes};
  plain.c = {device, layout.fluxes};
  launch(device, links.rows,
         StoreMetrics<T>{links.table.view(), links.split(), half_bounds, links.slots.view(),
                         plain.inverse_volume.view(), widths_.view(), plain.S.view(), plain.a.view(), plain.c.view()});
}

template <class T>
void MeshMetrics::store_irregular_metrics(const Links& links, Plain<T>& plain) {
  Device& device = stencil_.device();
  const LinkTable& table = links.table;
  Array<Vec<float, 3>> gradient_weights(device, table.entries());
  const MapWeights weights{table.view(), gradient_weights.view()};
  launch(device, table.cells(), FitInteriorGradients{table.view(), gradient_weights.view()});
  store_plain_metrics(links, half_bounds_of(table, weights).view(), plain);

  const Layout layout = stencil_.layout();
  biases_ = {device, layout.fluxes};
  for (Field<float>* field : {&skews_, &remainders_, &interior_l_, &reverse_l_}) *field = vectors_on_slots<float>();
  plain.l_sum = {device, layout.cells, layout.dimension};
  lopsidedness_ = {device, layout.cells};
  launch(
      device, links.rows,
      StoreCorrections<T>{weights, links.split(), links.slots.view(), biases_.view(), skews_.view(), remainders_.view(),
                          interior_l_.view(), reverse_l_.view(), plain.l_sum.view(), lopsidedness_.view()});
}

/// A force may first need them in the middle of a run, when the device has no room for a table of links.
template <class T>
void MeshMetrics::store_offsets(Plain<T>& plain) {
  const Mesh& mesh = stencil_.mesh();
  const Subdomain& subdomain = stencil_.subdomain();
  const std::vector<Offset> start =
      starts_of(subdomain.cell_count(), [&](Index row) { return mesh.cell_faces.length(subdomain.cells[row]); });
  std::vector<std::vector<T>> components(mesh.dimension);
  for (std::vector<T>& values : components) assign_on_threads(values, stencil_.layout().fluxes);
  parallel_for(subdomain.cell_count(), [&](Index row) {
    for (Offset entry = start[row]; const Index face : mesh.cell_faces[subdomain.cells[row]]) {
      const Vec3 d = link_of(mesh, subdomain.cells[row], face).d;
      const Index slot = stencil_.positions()[entry++];
      for (int axis = 0; axis < mesh.dimension; ++axis) components[axis][slot] = static_cast<T>(d[axis]);
    }
  });
  plain.d = vectors_on_slots<T>();
  for (int axis = 0; axis < mesh.dimension; ++axis) plain.d.upload(axis, components[axis]);
}

template <class T>
void MeshMetrics::find_repeats(const Plain<T>& plain) {
  SliceGeometry<T> geometry{stencil_.pattern(), stencil_.mesh().dimension};
  for (const FieldView<const T> field : {plain.S.view(), {plain.c.data()}, {plain.a.data()}}) geometry.plain.add(field);
  geometry.weights.add({biases_.data()});
  for (const Field<float>* field : {&velocity_l_, &scalar_l_, &skews_, &remainders_, &interior_l_, &reverse_l_})
    geometry.weights.add(field->view());
  const Index repeated = find_repeated_slices(stencil_, geometry, repeats_.view());
  share_read_ = 1 - static_cast<float>(repeated) / static_cast<float>(std::max(stencil_.slice_count(), 1));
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
  const auto add = [&](auto& plain) {
    if (plain.d.components() == 0) store_offsets(plain);
    if (variable != Variable::scalar || scalar_l_.components() > 0) return;
    scalar_l_ = fit_gradients(Links(stencil_, conditions_), variable, {});
    find_repeats(plain);
  };
  std::visit(add, plain_);
}

}  // namespace eddyline
