#pragma once

#include <optional>
#include <vector>

#include "discretization/input/functions.hpp"
#include "kernels/krylov/solver_settings.hpp"

namespace eddyline {

struct NumericsSettings {
  /// Of the fields. If the case leaves it open, the simulation chooses; `make_flow` takes none for double.
  std::optional<Precision> precision;
  int order = 2;  ///< Of one phase on blocks.

  static std::vector<TableKeys> keys();
  static NumericsSettings read(const Tables& tables);

  /// Calls `make` with a number of the fields' type.
  template <class Make>
  auto with_precision(const Make& make) const {
    return precision == Precision::fp32 ? make(float{}) : make(double{});
  }
};

}  // namespace eddyline
