#include "discretization/transport/scalar_transport.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "discretization/fields/cell_values.hpp"
#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline {

template <class T>
ScalarTransport<T>::ScalarTransport(Geometry& geometry, OnePhaseMomentum<T>& momentum, const ScalarSettings& settings,
                                    State<T>& state, FieldRegistry& registry)
    : cells_(geometry.cells()),
      boundaries_(geometry.boundaries()),
      wall_model_(momentum.wall_model()),
      terms_(momentum.make_scalar_terms(settings)),
      settings_(settings),
      state_(state),
      x_(cells_.device(), geometry.layout().cells_and_ghosts),
      weights_(cells_.device(), converted<T>(fluid_weights(cells_))),
      walls_(upload_wall_faces(boundaries_)) {
  for (Array<T>& stage : stages_) stage = {cells_.device(), x_.size()};
  store_boundaries_and_source();
  registry.add({.name = "scalar", .is_output = true, .is_optional = true}, x_);
}

template <class T>
void ScalarTransport<T>::store_boundaries_and_source() {
  std::vector<Real> source = values_on_cells(cells_, settings_.source, "the scalar's source");
  for (Index row = 0; row < cells_.count(); ++row) source[row] *= cells_.fluid_share(row);
  std::vector<ScalarFace> faces;
  Real unsound = -1;
  for (const BoundaryFace& face : boundaries_.faces()) {
    const auto& [robin, value, flux] = boundaries_.condition_of(face).scalar;
    faces.push_back(
        {(1 - robin.alpha(face.distance)) / 2, value ? value(face.centre) : 0, flux ? flux(face.centre) : 0});
    source[face.cell] += faces.back().flux * face.area / cells_.volume_of(face.cell);
    if (!std::isfinite(faces.back().value + faces.back().flux)) unsound = face.boundary;
  }
  if (const auto boundary = static_cast<Index>(cells_.communicator().max(unsound + 1)); boundary > 0) {
    throw InputError({},
                     fmt::format("the scalar or its flux is not finite on '{}'", boundaries_.names()[boundary - 1]));
  }
  for (Index row = 0; row < cells_.count(); ++row) {
    const Real width = std::pow(cells_.volume_of(row), 1.0 / cells_.dimension());
    heating_rate_ = std::max(heating_rate_, norm(settings_.buoyancy) * std::abs(source[row]) / width);
  }
  heating_rate_ = std::cbrt(cells_.communicator().max(heating_rate_));
  faces_ = {cells_.device(), faces};
  if (std::ranges::count(source, 0) < cells_.count()) source_ = {cells_.device(), converted<T>(source)};
}

template <class T>
ScalarBoundaryView ScalarTransport<T>::boundary() const {
  return {wall_model_.view(walls_), faces_.view(), settings_.diffusivity, settings_.turbulent_prandtl};
}

template <class T>
void ScalarTransport<T>::start() {
  const ScalarFunction initial =
      settings_.initial ? settings_.initial : [&](const Vec3& /*x*/) { return settings_.reference; };
  x_.upload(converted<T>(values_on_cells(cells_, initial, "the initial scalar")));
}

template <class T>
void ScalarTransport<T>::restore(const Snapshot& snapshot) {
  if (!snapshot.cells.contains("scalar")) start();
}

template <class T>
void ScalarTransport<T>::set_ghosts(View<T> x) const {
  launch(cells_.device(), boundaries_.all(), SetScalarGhosts<T>{boundary(), x});
}

/// The equation is linear, so x + h L (x + h/2 L (x + h/3 L x)) is of third order.
template <class T>
void ScalarTransport<T>::take_half_step() {
  const NamedRange range("scalar");
  const std::array<T*, 4> x{x_.data(), stages_[0].data(), stages_[1].data(), x_.data()};
  View<const T> source;
  for (int i = 0; i < 3; ++i) {
    set_ghosts({x[i]});
    if (i == 0) source = terms_->prepare(values(), state_.f.view(), source_.view());
    const Real weight = state_.clock.dt / 2 / (3 - i);
    terms_->evaluate({.u = {x[i]},
                      .flux = state_.f.view(),
                      .kappa = 1,  // A uniform scalar stays so exactly.
                      .terms = {{{1, {x_.data()}}, {weight, {source.data}}}},
                      .rate_weight = weight,
                      .next = {x[i + 1]}});
  }
}

template <class T>
ScalarLimits ScalarTransport<T>::limits(FieldView<T> rates) {
  set_ghosts(values());
  return terms_->limits(values(), state_.f.view(), rates);
}

template <class T>
void ScalarTransport<T>::add_totals(DeferredTotals& totals) {
  mean_ = reduce(cells_.device(), cells_.rows(), Dot<T>{weights_.view(), values()}).sum(0);
  totals.sum(mean_);
}

template <class T>
Totals<3> ScalarTransport<T>::exchange_on(Index number) {
  return reduce(cells_.device(), boundaries_.faces_of(number), SumExchange<T>{boundary(), values()});
}

template class ScalarTransport<float>;
template class ScalarTransport<double>;

}  // namespace eddyline
