#pragma once

#include "discretization/boundaries/boundary_condition.hpp"
#include "discretization/input/section.hpp"

namespace eddyline {

/// Zero pressure, and no normal gradient of the velocity.
struct Outflow {
  static constexpr std::string_view name = "outflow";

  static std::vector<TableKeys> keys() { return {}; }
  static BoundaryCondition condition() { return {Throughflow::free, Robin::neumann()}; }
  static BoundaryCondition read(const Section& /*boundary*/) { return condition(); }
};

}  // namespace eddyline
