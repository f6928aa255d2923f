#pragma once

#include <optional>
#include <vector>

#include "discretization/boundaries/boundary_condition.hpp"

namespace eddyline {

struct ConvectionSettings {
  Real filter = 1;  ///< The rate at which a two-cell wave decays, over the rate at which the flow passes a cell.
  Real upwind = 0;  ///< The largest share of upwind differences.

  static std::vector<TableKeys> keys();
  static ConvectionSettings read(const Tables& tables);
};

/// A temperature, or anything else that the flow carries.
struct ScalarSettings {
  Real diffusivity = 1;
  Real turbulent_prandtl = 0.85;
  Vec3 buoyancy{};  ///< The Boussinesq acceleration for each unit above `reference`.
  Real reference = 0;
  ScalarFunction initial;
  ScalarFunction source;

  static std::vector<TableKeys> keys();
  static std::optional<ScalarSettings> read(const Tables& tables);

  /// Sets the scalar's condition on a boundary, which is nothing if it is periodic. Refuses it without a scalar.
  static void read_boundary(const Section& boundary, bool has_scalar, std::optional<BoundaryCondition>& condition);
};

}  // namespace eddyline
