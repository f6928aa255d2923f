#include "discretization/flow/diagnosis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace eddyline {

std::string step_text(const Clock& clock) { return fmt::format("step {} (t = {:.6g})", clock.step, clock.time); }

Extreme Diagnosis::largest(const std::vector<Real>& values, const std::vector<Real>& companions) const {
  const auto priority = [](const Extreme& extreme) { return std::pair(extreme.value, -extreme.cell.number); };
  Extreme own{.value = -1};
  for (Index row = 0; row < std::ssize(values); ++row) {
    const Real size = std::isnan(values[row]) ? std::numeric_limits<Real>::infinity() : std::abs(values[row]);
    if (size < own.value) continue;
    own = std::ranges::max(own, Extreme{label_of_(row), size, companions[row]}, {}, priority);
  }
  return std::ranges::max(communicator_.all_gather(own), {}, priority);
}

ComputationError Diagnosis::blow_up(const Clock& clock, const Field<Real>& u, Index cells) const {
  std::vector<Real> speed(cells, 0);
  for (int axis = 0; axis < u.components(); ++axis) {
    const std::vector<Real> component = u.download(axis, std::ssize(speed));
    std::ranges::transform(speed, component, speed.begin(), [](Real a, Real b) { return std::hypot(a, b); });
  }
  const Extreme fastest = largest(speed, speed);
  const std::string size = std::isfinite(fastest.value) ? fmt::format("{:.3g} m/s", fastest.value) : "not finite";
  return ComputationError(
      fmt::format("the flow blew up in {}: the velocity is {} in {}", step_text(clock), size, to_string(fastest.cell)),
      "try a shorter step or, with one phase, the scheme rk3; and look at the mesh and the boundaries near that place");
}

ComputationError Diagnosis::failed_solve(const Clock& clock, const SolveReport& report, Real target,
                                         const Array<Real>& residual) const {
  const std::vector<Real> values = residual.download();
  return ComputationError(
      fmt::format("the pressure solve failed in {}: {}. Its residual is {:.3g} times the target, and largest in {}",
                  step_text(clock), report.failure, report.residual / target, to_string(largest(values, values).cell)),
      "allow more iterations, or choose a stronger preconditioner, double for its precision, or a looser tolerance");
}

}  // namespace eddyline
