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

void Sides::require_fitting_field(const std::vector<WholeState>& states, Inflows inflows) {
  const Communicator& communicator = topology_.rows().communicator();
  Real strongest = 0;
  for (const WholeState& state : states) strongest = std::max(strongest, norm(cells_.values_of(state).magnetic_field));
  strongest = communicator.max(strongest);
  Real misfit = 0;
  topology_.for_each_side_cell(Neighbour::Kind::outside, [&](Index row, int side) {
    const auto [boundary, centre] = face_towards(side, grid_.forest.cell_position(topology_.cell_of_row(row)));
    const BoundaryCondition& condition = conditions_[boundary];
    const bool is_inflow = condition.type == BoundaryType::inflow;
    if (condition.type == BoundaryType::outflow || (is_inflow && inflows == Inflows::unchecked)) return;
    const Real wanted = is_inflow ? condition.options.gas.at(centre, 0).magnetic_field[axis_of(side)] : 0;
    const Real tolerated = is_inflow ? 0.02 : 1e-9;  // The curl of a potential is a mean over the face.
    if (std::abs(field_on_side(states[row], side) - wanted) > tolerated * strongest) misfit = boundary + 1;
  });
  const auto boundary = static_cast<Index>(communicator.max(misfit)) - 1;
  if (boundary < 0) return;
  const std::string& name = grid_.boundary_names[boundary];
  if (conditions_[boundary].type == BoundaryType::inflow) {
    throw InputError({}, fmt::format("across the inflow '{}', its magnetic field differs from the initial one", name),
                     "a field without divergence leaves no choice there: give both the same component");
  }
  throw InputError({}, fmt::format("the initial magnetic field crosses the wall '{}'", name),
                   "a wall is a mirror, which needs a field along it");
}

bool Sides::varies() const {
  return std::ranges::any_of(conditions_,
                             [](const BoundaryCondition& side) { return side.options.gas.varies_in_time; });
}

Real Sides::later_inflow_rate(Real time) {
  if (!varies()) return 0;
  Real fastest = 0;
  for (const auto& [boundary, centre] : inflow_faces_) {
    const Real rate = cells_.signal_rate(conditions_[boundary].options.gas.at(centre, time));
    if (std::isfinite(rate)) fastest = std::max(fastest, rate);
  }
  return topology_.rows().communicator().max(fastest);
}

void Sides::set_time(Real time) {
  if (time_ && (time_ == time || !varies())) return;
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
