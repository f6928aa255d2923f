#include "discretization/compressible/sides.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace eddyline::compressible {

Sides::Sides(Device& device, const BlockGrid& grid, const blocks::LeafTopology& topology,
             const std::vector<BoundaryCondition>& conditions, const GasCells& cells)
    : device_(device),
      grid_(grid),
      topology_(topology),
      conditions_(conditions),
      cells_(cells),
      stencil_(device, topology, cells.components(), [this](int side, const Coordinates& cell) {
        return conditions_[face_towards(side, cell).boundary].type == BoundaryType::outflow;
      }) {
  for (const Stream stream : {Stream::main, Stream::halo}) {
    std::vector<SideGhost> ghosts;
    for (const blocks::OuterGhost& outer : stencil_.outer_ghosts(stream)) ghosts.push_back(ghost_for(outer));
    std::erase_if(ghosts, [](const SideGhost& ghost) { return ghost.inflow == no_index && ghost.flips == 0; });
    ghosts_[static_cast<int>(stream)] = {device, ghosts};
  }
  inflows_ = {device, std::ssize(inflow_faces_) * cells.components()};
}

Sides::Face Sides::face_towards(int side, const Coordinates& cell) const {
  const Box& box = grid_.forest.box();
  Vec3 centre{};
  for (int axis = 0; axis < box.dimension; ++axis) {
    const Index count = box.cells[axis];
    const Index place = box.periodic[axis] ? (cell[axis] + count) % count : std::clamp(cell[axis], 0, count - 1);
    centre[axis] = box.lower[axis] + (place + 0.5) * topology_.cell_size(0)[axis];
  }
  centre[axis_of(side)] = (is_upper(side) ? box.upper : box.lower)[axis_of(side)];
  return {grid_.boundary_at(side, centre), centre};
}

/// Beyond an edge or a corner of the box, each of the sides acts.
SideGhost Sides::ghost_for(const blocks::OuterGhost& outer) {
  const Box& box = grid_.forest.box();
  SideGhost ghost{outer.position, no_index, 0};
  for (int axis = 0; axis < box.dimension; ++axis) {
    if (box.periodic[axis] || Range{0, box.cells[axis]}.contains(outer.cell[axis])) continue;
    const Face face = face_towards(2 * axis + (outer.cell[axis] < 0 ? 0 : 1), outer.cell);
    const BoundaryType type = conditions_[face.boundary].type;
    if (type == BoundaryType::inflow) {
      ghost.inflow = static_cast<Index>(inflow_faces_.size());
      inflow_faces_.push_back(face);
    } else if (type != BoundaryType::outflow) {
      for (int i = 0; const int place : cells_.places())
        ghost.flips |= (place == 1 + axis || place == WholeGas::field + axis ? 1U : 0U) << i++;
    }
  }
  return ghost;
}

void Sides::require_tangential_field(const std::vector<WholeState>& states) {
  Real strongest = 0;
  Real crossed = 0;
  for (const WholeState& state : states) strongest = std::max(strongest, norm(cells_.values_of(state).magnetic_field));
  const Real tolerated = 1e-9 * topology_.rows().communicator().max(strongest);
  topology_.for_each_side_cell(Neighbour::Kind::outside, [&](Index row, int side) {
    const Index boundary = face_towards(side, grid_.forest.cell_position(topology_.cell_of_row(row))).boundary;
    const BoundaryType type = conditions_[boundary].type;
    const Real across = states[row][WholeGas::field + axis_of(side)] +
                        blocks::outward(side) * states[row][WholeGas::count + axis_of(side)];
    if ((type == BoundaryType::wall || type == BoundaryType::slip) && std::abs(across) > tolerated)
      crossed = boundary + 1;
  });
  if (const auto number = static_cast<Index>(topology_.rows().communicator().max(crossed)); number > 0) {
    throw InputError({},
                     fmt::format("the initial magnetic field crosses the wall '{}'", grid_.boundary_names[number - 1]),
                     "a wall is a mirror, which needs a field along it");
  }
}

void Sides::set_time(Real time) {
  const auto varies = [](const BoundaryCondition& condition) { return condition.options.gas.varies_in_time; };
  if (time_ && (time_ == time || std::ranges::none_of(conditions_, varies))) return;
  time_ = time;
  std::array<Real, 2> maxima{};
  auto& [rate, unsound] = maxima;
  std::vector<Real> components;
  for (const auto& [boundary, centre] : inflow_faces_) {
    const GasValues values = conditions_[boundary].options.gas.at(centre, time);
    const Real own_rate = cells_.signal_rate(values);
    rate = std::max(rate, own_rate);
    if (std::isinf(own_rate)) unsound = boundary + 1;
    const WholeState state = cells_.state_of(values);
    for (const int place : cells_.places()) components.push_back(state[place]);
  }
  topology_.rows().communicator().combine(maxima, 0);
  if (unsound > 0) {
    throw InputError(
        {}, fmt::format("at t = {:.6g} the inflow '{}' is not finite, or its density or pressure is not positive", time,
                        grid_.boundary_names[static_cast<Index>(unsound) - 1]));
  }
  inflow_rate_ = rate;
  inflows_.upload(components);
}

}  // namespace eddyline::compressible
