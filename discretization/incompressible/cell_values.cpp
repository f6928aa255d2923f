#include "discretization/incompressible/cell_values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "discretization/flow/diagnosis.hpp"
#include "discretization/les/random_modes.hpp"

namespace eddyline {
namespace {

bool is_finite(Real value) { return std::isfinite(value); }
bool is_finite(const Vec3& value) { return std::isfinite(value[0] + value[1] + value[2]); }

template <class Function>
auto evaluate_in_fluid(const Operators& operators, const Communicator& communicator, const Function& function,
                       std::string_view what) {
  std::vector<decltype(function(Vec3{}))> values(operators.layout().cells);
  std::vector<Real> faults(values.size(), 0);
  for (Index row = 0; row < std::ssize(values); ++row) {
    if (operators.fluid_share(row) == 0) continue;
    values[row] = function(operators.label_of(row).centre);
    if (!is_finite(values[row])) faults[row] = 1;
  }
  if (communicator.any(std::ranges::count(faults, 1) > 0)) {
    const CellLabel cell = Diagnosis(communicator, operators).largest(faults, faults).cell;
    throw InputError({}, fmt::format("{} is not finite in {}", what, to_string(cell)));
  }
  return values;
}

}  // namespace

std::vector<Real> values_on_cells(const Operators& operators, const Communicator& communicator,
                                  const ScalarFunction& function, std::string_view what) {
  return function ? evaluate_in_fluid(operators, communicator, function, what)
                  : std::vector<Real>(operators.layout().cells);
}

std::vector<Vec3> initial_velocities(const Operators& operators, const Communicator& communicator,
                                     const FlowSettings& settings) {
  const std::optional<Perturbation>& perturbation = settings.perturbation;
  const std::vector<Mode> modes =
      perturbation ? random_modes(perturbation->eddies, operators.layout().dimension) : std::vector<Mode>();
  const auto velocity = [&](const Vec3& x) {
    const Vec3 u = settings.initial_velocity.at(x, 0);
    return perturbation ? u + perturbation->size(x) * sum_of_modes(modes.data(), x) : u;
  };
  return evaluate_in_fluid(operators, communicator, velocity, "the initial velocity");
}

std::vector<Real> fluid_weights(const Operators& operators) {
  std::vector<Real> weights(operators.layout().cells);
  for (Index row = 0; row < std::ssize(weights); ++row) {
    weights[row] = operators.fluid_share(row) * operators.volume_of(row) / operators.total_volume();
  }
  return weights;
}

}  // namespace eddyline
