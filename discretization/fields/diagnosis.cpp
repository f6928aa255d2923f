#include "discretization/fields/diagnosis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/memory/large_vector.hpp"
#include "meshes/unstructured/geometry.hpp"
#include "meshes/unstructured/topology/shapes.hpp"

namespace eddyline {

std::string to_string(const CellLabel& cell) {
  if (cell.level == no_index) return cell_text(cell.number, cell.shape, cell.centre);
  return fmt::format("cell {} (level {}) at {}", cell.number, cell.level,
                     position_text(cell.centre, dimension_of(cell.shape)));
}

std::string step_text(const Clock& clock) { return fmt::format("step {} (t = {:.6g})", clock.step, clock.time); }

Extreme largest(const Cells& cells, const std::vector<Real>& values, const std::vector<Real>& companions) {
  const auto priority = [](const Extreme& extreme) { return std::pair(extreme.value, -extreme.cell.number); };
  Extreme own{.value = -1};
  for (Index row = 0; row < std::ssize(values); ++row) {
    const Real size = std::isnan(values[row]) ? std::numeric_limits<Real>::infinity() : std::abs(values[row]);
    if (size < own.value) continue;
    own = std::ranges::max(own, {cells.label_of(row), size, companions.empty() ? 0 : companions[row]}, {}, priority);
  }
  return std::ranges::max(cells.communicator().all_gather(own), {}, priority);
}

template <class T>
ComputationError blow_up(const Cells& cells, const Clock& clock, FieldView<T> u) {
  std::vector<Real> speed(cells.count(), 0);
  for (int axis = 0; axis < u.components; ++axis) {
    const std::vector<Real> component = download_reals(cells.device(), View<const T>(u.component(axis)), cells.count());
    std::ranges::transform(speed, component, speed.begin(), [](Real a, Real b) { return std::hypot(a, b); });
  }
  const Extreme fastest = largest(cells, speed);
  const std::string size = std::isfinite(fastest.value) ? fmt::format("{:.3g} m/s", fastest.value) : "not finite";
  return ComputationError(
      fmt::format("the flow blew up in {}: the velocity is {} in {}", step_text(clock), size, to_string(fastest.cell)),
      "look at the boundary conditions near that place, and at the poor cells that `eddyline mesh` lists; "
      "if time.step or time.cfl is set, lower it");
}

template ComputationError blow_up(const Cells&, const Clock&, FieldView<float>);
template ComputationError blow_up(const Cells&, const Clock&, FieldView<double>);

}  // namespace eddyline
