#include "discretization/fields/cell_values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/memory/large_vector.hpp"
#include "discretization/fields/diagnosis.hpp"

namespace eddyline {
namespace {

bool is_finite(Real value) { return std::isfinite(value); }
bool is_finite(const Vec3& value) { return std::isfinite(value[0] + value[1] + value[2]); }

template <class Function>
auto evaluate_in_fluid(const Cells& cells, const Function& function, std::string_view what) {
  std::vector<decltype(function(Vec3{}))> values(cells.count());
  std::vector<Real> faults(values.size(), 0);
  for (Index row = 0; row < cells.count(); ++row) {
    if (cells.fluid_share(row) == 0) continue;
    values[row] = function(cells.label_of(row).centre);
    if (!is_finite(values[row])) faults[row] = 1;
  }
  if (cells.communicator().any(std::ranges::count(faults, 1) > 0)) {
    throw InputError({}, fmt::format("{} is not finite in {}", what, to_string(largest(cells, faults).cell)));
  }
  return values;
}

}  // namespace

std::vector<Real> values_on_cells(const Cells& cells, const ScalarFunction& function, std::string_view what) {
  return function ? evaluate_in_fluid(cells, function, what) : std::vector<Real>(cells.count());
}

std::vector<Vec3> vectors_on_cells(const Cells& cells, const std::function<Vec3(const Vec3&)>& function,
                                   std::string_view what) {
  return evaluate_in_fluid(cells, function, what);
}

std::vector<Real> fluid_weights(const Cells& cells) {
  return large_vector<Real>(
      cells.count(), [&](Index row) { return cells.fluid_share(row) * cells.volume_of(row) / cells.total_volume(); });
}

}  // namespace eddyline
