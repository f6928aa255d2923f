#pragma once

#include <optional>
#include <vector>

#include "discretization/fields/cells.hpp"
#include "discretization/fields/eddies.hpp"
#include "discretization/input/functions.hpp"

namespace eddyline {

class CellCentres;

struct Perturbation {
  ScalarFunction size;  ///< The root mean square of each component.
  Eddies eddies;
};

struct InitialVelocity {
  VectorFunction velocity;
  std::optional<Perturbation> perturbation;

  static std::vector<TableKeys> keys();
  static InitialVelocity read(const Tables& tables);

  /// Collective. With a uniform `shift` added, and zero in solids. Throws `InputError` if it is not finite.
  template <class T>
  void store(const CellCentres& centres, const Vec3& shift, FieldView<T> u) const;
};

}  // namespace eddyline
