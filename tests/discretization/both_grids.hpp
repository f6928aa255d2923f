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

inline Vec3 centre_of(const Mesh& mesh, Index cell) { return mesh.cell_centre[cell]; }
inline Vec3 centre_of(const BlockGrid& grid, Index cell) { return grid.forest.cell_centre(cell); }

/// Between walls at y = 0 and 1.
inline Box plane_channel(Index cells) {
  return {.dimension = 2, .cells = {8, cells, 1}, .periodic = {true, false, false}};
}

inline ScalarFunction constant(Real value) {
  return [=](const Vec3& /*x*/) { return value; };
}

/// It starts from random eddies of this length.
template <class Grid>
FlowSettings stirred(const Grid& grid, Real viscosity, Real length) {
  FlowSettings settings = walled(grid, viscosity);
  settings.initial.perturbation = {constant(1), {length, 3}};
  return settings;
}

inline std::vector<Real> named(const std::vector<NamedField>& fields, std::string_view name) {
  return fields.at(std::ranges::find(fields, name, &NamedField::name) - fields.begin()).values;
}

}  // namespace eddyline
