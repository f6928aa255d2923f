#include "discretization/les/scalar_transport.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "discretization/incompressible/cell_values.hpp"
#include "discretization/les/wall_model.hpp"

namespace eddyline {

ScalarTransport::ScalarTransport(Device& device, const Communicator& communicator, Operators& operators,
                                 const FlowSettings& settings, State& state)
    : device_(device),
      communicator_(communicator),
      operators_(operators),
      terms_(*operators.face_terms()),
      settings_(settings.scalar.value()),
      state_(state),
      cells_(operators.layout().cells),
      weights_(device, fluid_weights(operators)),
      walls_(upload_wall_faces(operators.boundaries())) {
  const Layout layout = operators.layout();
  for (Array<Real>& x : x_) x = {device, layout.cells_and_ghosts};
  store_boundaries_and_source();
  if (!settings.has_buoyancy()) return;
  buoyancy_ = {device, cells_, layout.dimension};
  state.face_force = {device, layout.fluxes};
}

void ScalarTransport::store_boundaries_and_source() {
  std::vector<Real> source = values_on_cells(operators_, communicator_, settings_.source, "the scalar's source");
  for (Index row = 0; row < cells_; ++row) source[row] *= operators_.fluid_share(row);
  const Boundaries& boundaries = operators_.boundaries();
  std::vector<ScalarFace> faces;
  Real unsound = -1;
  for (const BoundaryFace& face : boundaries.faces()) {
    const BoundaryOptions& options = boundaries.conditions()[face.boundary].options;
    const ScalarFunction& function = options.scalar ? options.scalar : options.scalar_flux;
    const Real value = function ? function(face.centre) : 0;
    faces.push_back({static_cast<bool>(options.scalar), value});
    if (!options.scalar) source[face.cell] += value * face.area / operators_.volume_of(face.cell);
    if (!std::isfinite(value)) unsound = face.boundary;
  }
  if (const auto boundary = static_cast<Index>(communicator_.max(unsound + 1)); boundary > 0) {
    throw InputError({}, fmt::format("the scalar or its flux is not finite on '{}'", boundaries.names()[boundary - 1]));
  }
  for (Index row = 0; row < cells_; ++row) {
    const Real width = std::pow(operators_.volume_of(row), 1.0 / operators_.layout().dimension);
    heating_rate_ = std::max(heating_rate_, norm(settings_.buoyancy) * std::abs(source[row]) / width);
  }
  heating_rate_ = std::cbrt(communicator_.max(heating_rate_));
  faces_ = {device_, faces};
  if (std::ranges::count(source, 0) < cells_) source_ = {device_, source};
}

ScalarBoundaryView ScalarTransport::boundary() const {
  return {operators_.wall_model().view(walls_), faces_.view(), settings_.diffusivity, settings_.turbulent_prandtl};
}

void ScalarTransport::start() {
  const ScalarFunction initial =
      settings_.initial ? settings_.initial : [&](const Vec3& /*x*/) { return settings_.reference; };
  x_[0].upload(values_on_cells(operators_, communicator_, initial, "the initial scalar"));
  if (buoyancy_.components() > 0) terms_.find_buoyancy(values(), state_.face_force.view(), buoyancy_.view());
}

void ScalarTransport::restore(const Snapshot& snapshot) {
  if (!snapshot.cells.contains("scalar")) return start();
  x_[0].upload(saved_entry(snapshot.cells, "scalar", cells_));
}

void ScalarTransport::begin_step() {
  take_half_step();
  if (buoyancy_.components() > 0) terms_.find_buoyancy(values(), state_.face_force.view(), buoyancy_.view());
  add_buoyancy_to_pressure(-1);
}

void ScalarTransport::end_step() {
  add_buoyancy_to_pressure(1);
  take_half_step();
}

void ScalarTransport::add_buoyancy_to_pressure(Real sign) {
  for (int axis = 0; axis < buoyancy_.components(); ++axis) {
    const View<Real> gradient = state_.grad_p.view().component(axis);
    launch(device_, {0, cells_}, Axpy<Real>{{1, gradient}, {sign, buoyancy_.view().component(axis)}, gradient});
  }
}

void ScalarTransport::mirror(View<Real> x) const {
  launch(device_, operators_.boundaries().all(), MirrorCarriedScalar{boundary(), x});
}

/// The equation is linear, so x + h L (x + h/2 L (x + h/3 L x)) is of third order.
void ScalarTransport::take_half_step() {
  const NamedRange range("scalar");
  View<const Real> source;
  for (int i = 0; i < 3; ++i) {
    mirror(x_[i].view());
    if (i == 0) source = terms_.prepare_scalar(values(), state_.f.view(), source_.view());
    const Real weight = state_.clock.dt / 2 / (3 - i);
    terms_.evaluate({x_[i].view(), state_.f.view(), source, values(), weight, x_[(i + 1) % 3].view()});
  }
}

ScalarLimits ScalarTransport::limits(FieldView<Real> rates) {
  mirror(values());
  return terms_.scalar_limits(values(), state_.f.view(), rates);
}

Real ScalarTransport::own_mean() const {
  return reduce(device_, {0, cells_}, Dot<Real>{weights_.view(), x_[0].view()}).sum(0);
}

void ScalarTransport::observe(Observation& seen) {
  const std::vector<ProbeValue> probes = operators_.sample_probes({values().data}, values());
  for (std::size_t i = 0; i < probes.size(); ++i) seen.probes[i].scalar = probes[i].velocity[0];
  const Boundaries& boundaries = operators_.boundaries();
  for (Index number = 0; number < std::ssize(boundaries.conditions()); ++number) {
    if (!boundaries.conditions()[number].options.drives_scalar()) continue;
    const auto totals = reduce(device_, boundaries.faces_of(number), SumExchange{boundary(), values()});
    seen.exchanges.push_back({totals.sum(0), totals.sum(1), totals.sum(2)});
  }
}

}  // namespace eddyline
