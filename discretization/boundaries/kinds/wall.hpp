#pragma once

#include "discretization/boundaries/boundary_condition.hpp"
#include "discretization/input/section.hpp"

namespace eddyline {

/// No slip: the fluid has the wall's velocity.
struct Wall {
  static constexpr std::string_view name = "wall";

  // clang-format off
  static std::vector<TableKeys> keys() {
    return {{.name = "boundary", .keys = {
              {.name = "velocity", .type = KeyType::field, .unit = "m/s",
               .otherwise = "zero for a wall; required for an inflow", .meaning = "The velocity of a wall or an inflow."}}},
            {.name = "boundary", .physics = Physics::one_phase, .keys = {
              {.name = "wall_model", .type = KeyType::flag, .preset = "false",
               .meaning = "Whether a wall's shear follows from the law of the wall."}}}};
  }
  // clang-format on

  static BoundaryCondition condition(VectorFunction velocity = {}) { return {.velocity = std::move(velocity)}; }

  static BoundaryCondition read(const Section& boundary) {
    BoundaryCondition wall;
    if (boundary.has("velocity")) wall.velocity = to_function(boundary.field("velocity"));
    wall.has_wall_model = boundary.has("wall_model") && boundary.flag("wall_model");
    return wall;
  }
};

}  // namespace eddyline
