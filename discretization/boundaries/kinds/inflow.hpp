#pragma once

#include "discretization/boundaries/boundary_condition.hpp"
#include "discretization/input/section.hpp"

namespace eddyline {

/// A given velocity, with synthetic turbulence if there is a fluctuation.
struct Inflow {
  static constexpr std::string_view name = "inflow";

  // clang-format off
  static std::vector<TableKeys> keys() {
    return {{.name = "boundary", .keys = {{.name = "velocity", .type = KeyType::field, .meaning = "The inflow's velocity."}}},
            {.name = "boundary", .physics = Physics::one_phase, .keys = {
              {.name = "fluctuation", .type = KeyType::field, .unit = "m/s", .otherwise = "none",
               .meaning = "Makes an inflow turbulent, with this root mean square in each component. It cannot depend on `t`."},
              {.name = "fluctuation_length", .unit = "m", .otherwise = "required with `fluctuation`", .limits = positive,
               .meaning = "The wavelength of the largest eddies. The smallest have a quarter of it."},
              {.name = "seed", .type = KeyType::integer, .preset = "0", .limits = {0, 1e6},
               .meaning = "Each seed gives other eddies."}}}};
  }
  // clang-format on

  static BoundaryCondition condition(VectorFunction velocity = {}) {
    return {.throughflow = Throughflow::given, .velocity = std::move(velocity)};
  }

  static BoundaryCondition read(const Section& boundary) {
    BoundaryCondition inflow = condition(to_function(boundary.field("velocity")));
    if (const std::optional<Eddies> eddies = Eddies::read(boundary, "fluctuation")) {
      inflow.fluctuation = {to_function(boundary.field("fluctuation", Variables::space)), *eddies};
    }
    return inflow;
  }
};

}  // namespace eddyline
