#pragma once

#include "discretization/boundaries/boundary_condition.hpp"
#include "discretization/input/section.hpp"

namespace eddyline {

/// Free slip, or a plane of symmetry: no flow through it, and no shear.
struct Slip {
  static constexpr std::string_view name = "slip";

  static std::vector<TableKeys> keys() { return {}; }
  static BoundaryCondition condition() { return {.tangential_velocity = Robin::neumann()}; }
  static BoundaryCondition read(const Section& /*boundary*/) { return condition(); }
};

}  // namespace eddyline
