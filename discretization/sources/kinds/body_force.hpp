#pragma once

#include "discretization/input/tables.hpp"
#include "discretization/sources/source.hpp"

namespace eddyline {

/// A force per unit mass that is given by position and time.
struct BodyForce {
  VectorFunction force;

  // clang-format off
  static std::vector<TableKeys> keys() {
    return {{.name = "fluid", .physics = Physics::one_phase, .keys = {
              {.name = "force", .type = KeyType::field, .unit = "m/s²", .otherwise = "zero", .meaning = "A body force per unit mass."}}}};
  }
  // clang-format on

  static std::vector<BodyForce> read(const Tables& tables) {
    const Section fluid = tables.one("fluid");
    if (!fluid.has("force")) return {};
    return {{to_function(fluid.field("force"))}};
  }

  template <class T>
  std::unique_ptr<Source<T>> make(const SourceContext<T>& context) const;
};

}  // namespace eddyline
