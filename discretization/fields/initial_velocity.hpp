#pragma once

#include <optional>
#include <vector>

#include "discretization/fields/cells.hpp"
#include "discretization/fields/eddies.hpp"
#include "discretization/input/functions.hpp"

namespace eddyline {

struct Perturbation {
  ScalarFunction size;  ///< The root mean square of each component.
  Eddies eddies;
};

struct InitialVelocity {
  VectorFunction velocity;
  std::optional<Perturbation> perturbation;

  static std::vector<TableKeys> keys();
  static InitialVelocity read(const Tables& tables);

  /// Collective. Zero in solids. Throws `InputError` if it is not finite.
  std::vector<Vec3> on(const Cells& cells) const;
};

}  // namespace eddyline
