#include "discretization/physics/compressible/gas_cells.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace eddyline::compressible {
namespace {

using Primitive = WholeGas::State<Real>;

Primitive primitive_of(const GasValues& values) {
  const auto& [rho, u, p, B] = values;
  return {rho, u[0], u[1], u[2], p, B[0], B[1], B[2]};
}

}  // namespace

GasCells::GasCells(const GasSettings& settings, const blocks::BlockCells& cells)
    : settings_(settings),
      cells_(cells),
      dimension_(cells.dimension()),
      gas_(settings.gamma),
      size_(cells.topology().cell_size(0)) {
  for (int axis = 0; axis < dimension_; ++axis) inverse_size_[axis] = 1 / size_[axis];
  for (int place = 0; place < WholeGas::count + dimension_; ++place) {
    if (settings.is_magnetic() || place <= dimension_ || place == WholeGas::energy) places_.push_back(place);
  }
  field_components_ = components();
  for (int axis = 0; axis < dimension_; ++axis) {
    if (settings.gravity[axis] == 0) continue;
    hydrostatic_components_[axis] = field_components_;
    field_components_ += 2;
    if (!settings.is_magnetic()) stratified_axes_ |= 1U << axis;
  }
  for (int axis = 0; axis < dimension_; ++axis) face_points_[axis] = points_for(2, stratified_axes_ & ~(1U << axis));
}

std::vector<GaussPoint> GasCells::points_for(int degree, unsigned axes) const {
  std::vector<GaussPoint> points = gauss_points(degree, axes);
  for (GaussPoint& point : points) point.place = times_size(point.place);
  return points;
}

std::string GasCells::name_of(int component) const {
  constexpr std::array names{"density",         "momentum_x",       "momentum_y",       "momentum_z",
                             "total_energy",    "magnetic_field_x", "magnetic_field_y", "magnetic_field_z",
                             "magnetic_rise_x", "magnetic_rise_y",  "magnetic_rise_z"};
  return names.at(places_[component]);
}

GasValues GasCells::values_of(const WholeState& state) const {
  Primitive U{};
  std::copy_n(state.component, WholeGas::count, U.component);
  const Primitive W = gas_.primitive(U);
  return {W[0], {W[1], W[2], W[3]}, W[4], {W[5], W[6], W[7]}};
}

Real GasCells::signal_rate(const GasValues& values) const {
  const Primitive W = primitive_of(values);
  const Real rate = gas_.signal_rate(W, inverse_size_);
  return WholeGas::is_physical(W) > 0 && std::isfinite(rate) ? rate : std::numeric_limits<Real>::infinity();
}

std::vector<GaussPoint> GasCells::cell_points() const {
  return settings_.scheme == GasScheme::mood && settings_.degree > 1
             ? gauss_points(settings_.degree, (1U << dimension_) - 1)
             : gauss_points(2, stratified_axes_);
}

}  // namespace eddyline::compressible
