#include "discretization/physics/compressible/gas_boundaries.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "discretization/physics/compressible/initial_gas.hpp"

namespace eddyline::compressible {

GasBoundaries::GasBoundaries(const GasCells& gas, std::vector<BoundaryCondition> conditions)
    : gas_(gas),
      cells_(gas.cells()),
      conditions_(std::move(conditions)),
      stencil_(cells_.device(), cells_.topology(), gas.field_components(), [this](int side, const Coordinates& cell) {
        return conditions_[face_towards(side, cell).boundary].is_open();
      }) {}

GasBoundaries::Face GasBoundaries::face_towards(int side, const Coordinates& cell) const {
  const Box& box = cells_.grid().forest.box();
  Vec3 centre{};
  for (int axis = 0; axis < box.dimension; ++axis) {
    const Index count = box.cells[axis];
    const Index place = box.periodic[axis] ? (cell[axis] + count) % count : std::clamp(cell[axis], 0, count - 1);
    centre[axis] = box.lower[axis] + (place + 0.5) * cells_.topology().cell_size(0)[axis];
  }
  centre[axis_of(side)] = (is_upper(side) ? box.upper : box.lower)[axis_of(side)];
  return {cells_.grid().boundary_at(side, centre), centre, axis_of(side)};
}

/// Beyond an edge or a corner of the box, each of the sides acts.
GasBoundaries::Ghost GasBoundaries::ghost_for(const blocks::OuterGhost& outer) const {
  const Box& box = cells_.grid().forest.box();
  Ghost ghost{outer.position};
  for (int axis = 0; axis < box.dimension; ++axis) {
    if (box.periodic[axis] || Range{0, box.cells[axis]}.contains(outer.cell[axis])) continue;
    const Face face = face_towards(2 * axis + (outer.cell[axis] < 0 ? 0 : 1), outer.cell);
    if (conditions_[face.boundary].is_inflow()) ghost.inflow = face;
    if (conditions_[face.boundary].is_closed()) ghost.wall_axes |= 1U << axis;
  }
  return ghost;
}

HydrostaticGhost GasBoundaries::hydrostatic_ghost_for(const blocks::OuterGhost& outer) const {
  const Box& box = cells_.grid().forest.box();
  HydrostaticGhost ghost{outer.position};
  for (int axis = 0; axis < box.dimension; ++axis) {
    if (box.periodic[axis] || Range{0, box.cells[axis]}.contains(outer.cell[axis])) continue;
    const bool is_below = outer.cell[axis] < 0;
    const BoundaryCondition& condition = conditions_[face_towards(2 * axis + (is_below ? 0 : 1), outer.cell).boundary];
    ghost.beyond[axis] = condition.is_closed()   ? HydrostaticGhost::wall
                         : condition.is_inflow() ? HydrostaticGhost::inflow
                                                 : HydrostaticGhost::outflow;
    const int layer = outer.cell[axis] - (is_below ? 0 : box.cells[axis] - 1);
    ghost.steps[axis] = static_cast<signed char>(condition.is_open() ? layer : 2 * layer + (is_below ? 1 : -1));
  }
  return ghost;
}

GasBoundaries::Ghosts GasBoundaries::ghosts_of(Stream stream) const {
  std::vector<Ghost> ghosts;
  std::vector<HydrostaticGhost> hydrostatic;
  for (const blocks::OuterGhost& outer : stencil_.outer_ghosts(stream)) {
    if (const Ghost ghost = ghost_for(outer); ghost.inflow || ghost.wall_axes != 0) ghosts.push_back(ghost);
    if (gas_.has_gravity()) hydrostatic.push_back(hydrostatic_ghost_for(outer));
  }
  std::ranges::stable_sort(
      ghosts, {}, [&](const Ghost& ghost) { return ghost.inflow ? ghost.inflow->boundary : std::ssize(conditions_); });
  std::vector<GasInflows::Ghost> inflows;
  std::vector<Index> positions;
  std::vector<std::vector<Real>> alpha(gas_.components());
  for (const auto& [position, inflow, wall_axes] : ghosts) {
    positions.push_back(position);
    if (inflow) inflows.push_back({inflow->boundary, inflow->centre, inflow->axis, wall_axes});
    for (int i = 0; const int place : gas_.places())
      alpha[i++].push_back(inflow ? 0 : reflection_sign(wall_axes, place));
  }
  Device& device = cells_.device();
  return {{gas_, conditions_, inflows}, {device, positions, positions, alpha}, {device, hydrostatic}};
}

std::vector<int> GasBoundaries::outer_sides() const {
  const blocks::LeafTopology& topology = cells_.topology();
  std::vector<int> sides(topology.leaf_count());
  topology.for_each_side_cell(Neighbour::Kind::outside,
                              [&](Index row, int side) { sides[row / topology.shape().cells()] |= 1 << side; });
  return sides;
}

void GasBoundaries::find_hydrostatics(FieldView<Real> state) {
  if (!gas_.has_gravity()) return;
  with_dimension(cells_.dimension(), [&](auto D) {
    FindHydrostatics<D> kernel{.leaves = stencil_.view<D>(),
                               .outer_sides = outer_sides_.view(),
                               .head = gas_.head(),
                               .density = state.component(0),
                               .parts = {state.component(gas_.components()).data, state.stride}};
    for (int axis = 0; axis < D; ++axis) {
      if (gas_.hydrostatic_components()[axis] > 0) kernel.axes[kernel.axis_count++] = axis;
    }
    stencil_.run(FieldView<Real>{state.data}, kernel.rows_per_leaf(), kernel);
  });
}

void GasBoundaries::set_ghosts(FieldView<Real> state, Stream stream) const {
  const Ghosts& ghosts = stream == Stream::main ? own_ghosts_ : halo_ghosts_;
  ghosts.robin.apply(FieldView<Real>{state.data, state.stride, gas_.components()}, stream);
  const SetHydrostaticGhosts kernel{.ghosts = ghosts.hydrostatic.view(),
                                    .components = gas_.hydrostatic_components(),
                                    .head = gas_.head(),
                                    .state = state,
                                    .continues = gas_.settings().scheme == GasScheme::mood,
                                    .energy = 1 + gas_.velocity_components(),
                                    .energy_per_pressure = 1 / (gas_.settings().gamma - 1)};
  launch(cells_.device(), {0, static_cast<Index>(ghosts.hydrostatic.size())}, kernel, stream);
}

void GasBoundaries::require_fitting_field(FieldView<Real> state, Inflows inflows) {
  const Communicator& communicator = cells_.communicator();
  const Real strongest = strongest_field(gas_, state);
  std::vector<CellSide> sides;
  cells_.topology().for_each_side_cell(Neighbour::Kind::outside, [&](Index row, int side) {
    sides.push_back({row, side});
  });
  const std::vector<Real> fields = fields_on_sides(gas_, state, sides);
  Real misfit = 0;
  for (std::size_t i = 0; i < sides.size(); ++i) {
    const auto [row, side] = sides[i];
    const auto [boundary, centre, axis] =
        face_towards(side, cells_.grid().forest.cell_position(cells_.topology().cell_of_row(row)));
    const BoundaryCondition& condition = conditions_[boundary];
    const bool is_inflow = condition.is_inflow();
    if (condition.is_open() || (is_inflow && inflows == Inflows::unchecked)) continue;
    const Real wanted = is_inflow ? condition.magnetic_field.at(centre, 0)[axis] : 0;
    const Real tolerated = is_inflow ? 0.02 : 1e-9;  // The curl of a potential is a mean over the face.
    if (std::abs(fields[i] - wanted) > tolerated * strongest) misfit = boundary + 1;
  }
  const auto boundary = static_cast<Index>(communicator.max(misfit)) - 1;
  if (boundary < 0) return;
  const std::string& name = cells_.grid().boundary_names[boundary];
  if (conditions_[boundary].is_inflow()) {
    throw InputError({}, fmt::format("across the inflow '{}', its magnetic field differs from the initial one", name),
                     "a field without divergence leaves no choice there: give both the same component");
  }
  throw InputError({}, fmt::format("the initial magnetic field crosses the wall '{}'", name),
                   "a wall is a mirror, which needs a field along it");
}

bool GasBoundaries::varies() const {
  return std::ranges::any_of(conditions_, [](const BoundaryCondition& side) {
    return side.density.varies_in_time || side.velocity.varies_in_time || side.absolute_pressure.varies_in_time ||
           side.magnetic_field.varies_in_time;
  });
}

Real GasBoundaries::later_inflow_rate(Real time) {
  if (!varies()) return 0;
  SetInflowStates::Result totals;
  for (Ghosts* ghosts : {&own_ghosts_, &halo_ghosts_}) ghosts->inflows.evaluate(time, {}, totals);
  return cells_.communicator().max(totals.maximum(0));
}

void GasBoundaries::set_time(Real time) {
  if (time_ && (time_ == time || !varies())) return;
  time_ = time;
  SetInflowStates::Result totals;
  for (Ghosts* ghosts : {&own_ghosts_, &halo_ghosts_}) {
    if (!ghosts->inflows.empty()) ghosts->inflows.evaluate(time, ghosts->robin.beta(), totals);
  }
  cells_.communicator().combine(totals.values, 0);
  const auto [rate, unsound] = totals.values;
  if (unsound > 0) {
    throw InputError(
        {}, fmt::format("at t = {:.6g} the inflow '{}' is not finite, or its density or pressure is not positive", time,
                        cells_.grid().boundary_names[static_cast<Index>(unsound) - 1]));
  }
  inflow_rate_ = rate;
}

}  // namespace eddyline::compressible
