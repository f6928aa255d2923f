/// A test body that runs on a box as a mesh and as blocks.
#pragma once

#include <string_view>

#include "tests/support/flows.hpp"

namespace eddyline {

template <class Body>
void on_both_grids(const Box& box, const Body& body) {
  {
    SCOPED_TRACE("mesh");
    body(make_box(box));
  }
  SCOPED_TRACE("blocks");
  body(make_block_grid(box, {}, {}, Communicator::serial()));
}

/// Between walls at y = 0 and 1.
inline Box plane_channel(Index cells) {
  return {.dimension = 2, .cells = {8, cells, 1}, .periodic = {true, false, false}};
}

inline ScalarFunction constant(Real value) {
  return [=](const Vec3& /*x*/) { return value; };
}

inline std::vector<Real> named(const std::vector<NamedField>& fields, std::string_view name) {
  return fields.at(std::ranges::find(fields, name, &NamedField::name) - fields.begin()).values;
}

}  // namespace eddyline
