/// Kernels that make the states of cells and inflows from the values of the given functions.
#pragma once

#include "core/device/kernel.hpp"
#include "discretization/fields/vectors.hpp"
#include "discretization/physics/compressible/gas_cells.hpp"

namespace eddyline::compressible {

using WholePrimitive = WholeGas::State<Real>;

/// A field of states, read and written as whole ones.
struct WholeStates {
  FieldView<Real> field;
  Vec<int, WholeGas::stored> component_at;  ///< For each place; negative if the flow has none.

  HOST_DEVICE WholeState operator[](Index row) const {
    WholeState state{};
    UNROLL for (int i = 0; i < WholeGas::stored; ++i) {
      if (component_at[i] >= 0) state[i] = field.component(component_at[i])[row];
    }
    return state;
  }
  template <int N>
  HOST_DEVICE void store(Index row, const Vec<Real, N>& state) const {
    UNROLL for (int i = 0; i < N; ++i) {
      if (component_at[i] >= 0) field.component(component_at[i]).store(row, state[i]);
    }
  }
};

inline WholeStates whole_states(const GasCells& gas, FieldView<Real> field) {
  WholeStates states{field};
  for (int& component : states.component_at.component) component = -1;
  for (int i = 0; const int place : gas.places()) states.component_at[place] = i++;
  return states;
}

/// Those that `values` lacks are zero.
HOST_DEVICE WholePrimitive primitive_at(FieldView<const Real> values, Index point) {
  WholePrimitive W{};
  UNROLL for (int i = 0; i < WholeGas::count; ++i) W[i] = i < values.components ? values.component(i)[point] : 0;
  return W;
}

/// state += weight U(values), from zero if it is the first term.
struct AddToGasMeans {
  static constexpr std::string_view name = "initial_gas";
  static constexpr Family family = Family::axpy;
  WholeGas gas;
  FieldView<const Real> values;
  bool is_first;
  Real weight;
  WholeStates states;

  Cost cost_per_row() const { return {.bytes = 3.0 * values.components * sizeof(Real), .flops = 25}; }

  HOST_DEVICE void operator()(Index row) const {
    WholeState state = is_first ? WholeState{} : states[row];
    const WholePrimitive U = gas.conserved(primitive_at(values, row));
    UNROLL for (int i = 0; i < WholeGas::count; ++i) state[i] += weight * U[i];
    states.store(row, state);
  }
};

/// The magnetic field across faces. `values` are that at their centres, and the potential at the upper and the lower
/// edge along each of the next two axes.
struct FindFaceField {
  static constexpr std::string_view name = "initial_face_field";
  static constexpr Family family = Family::axpy;
  VectorView<const Real, 5> values;
  Vec<Real, 2> inverse_size;  ///< Along those axes.
  View<Real> field;

  static Cost cost_per_row() { return {.bytes = 6 * sizeof(Real), .flops = 6}; }

  HOST_DEVICE void operator()(Index face) const {
    const Vec<Real, 5> v = values[face];
    field.store(face, v[0] + inverse_size[0] * (v[1] - v[2]) - inverse_size[1] * (v[3] - v[4]));
  }
};

/// Sets a component of B and its half rise from the field on two faces, and adds its energy.
struct AddMagneticField {
  static constexpr std::string_view name = "initial_magnetic_field";
  static constexpr Family family = Family::axpy;
  int axis;
  VectorView<const Real, 2> on_faces;
  WholeStates states;

  static Cost cost_per_row() { return {.bytes = (2 + 2 * WholeGas::stored) * sizeof(Real), .flops = 7}; }

  HOST_DEVICE void operator()(Index row) const {
    const Vec<Real, 2> B = on_faces[row];
    WholeState state = states[row];
    state[WholeGas::field + axis] = (B[0] + B[1]) / 2;
    state[WholeGas::count + axis] = (B[1] - B[0]) / 2;
    state[WholeGas::energy] += square(state[WholeGas::field + axis]) / 2;
    states.store(row, state);
  }
};

/// Finds the largest size of each measure.
struct CheckGas {
  enum Measure { bad_density, not_finite, bad_pressure, divergence, squared_field, measure_count };
  static constexpr std::string_view name = "check_gas";
  static constexpr Family family = Family::dot;
  using Result = Totals<0, measure_count>;
  WholeGas gas;
  WholeStates states;
  Vec3 inverse_size;
  Measure shown = bad_density;
  View<Real> shown_values;  ///< May be left out.

  Cost cost_per_row() const { return {.bytes = 1.0 * states.field.components * sizeof(Real), .flops = 50}; }

  HOST_DEVICE void operator()(Index row, Result& totals) const {
    const WholeState state = states[row];
    WholePrimitive U{};
    UNROLL for (int i = 0; i < WholeGas::count; ++i) U[i] = state[i];
    const Vec3 rise{state[WholeGas::count], state[WholeGas::count + 1], state[WholeGas::count + 2]};
    const Real measures[measure_count]{state[0] > 0 ? 0.0 : 1.0, std::isfinite(dot(state, state)) ? 0.0 : 1.0,
                                       gas.primitive(U)[WholeGas::energy] > 0 ? 0.0 : 1.0, 2 * dot(inverse_size, rise),
                                       2 * WholeGas::magnetic_energy(U)};
    UNROLL for (int i = 0; i < measure_count; ++i) {
      if (fabs(measures[i]) > totals.maximum(i)) totals.raise(i, fabs(measures[i]));
      if (shown_values && i == shown) shown_values.store(row, measures[i]);
    }
  }
};

struct CellSide {
  Index row;
  int side;
};

/// The component of B across each of some faces.
struct GatherSideFields {
  static constexpr std::string_view name = "side_fields";
  static constexpr Family family = Family::axpy;
  View<const CellSide> sides;
  WholeStates states;
  View<Real> fields;

  static Cost cost_per_row() { return {.bytes = 4 * sizeof(Real), .flops = 2}; }

  HOST_DEVICE void operator()(Index number) const {
    const auto [row, side] = sides[number];
    const WholeState state = states[row];
    const int axis = axis_of(side);
    fields.store(number, state[WholeGas::field + axis] + (is_upper(side) ? 1 : -1) * state[WholeGas::count + axis]);
  }
};

/// A ghost cell of an inflow.
struct InflowGhost {
  Index boundary;
  Range points;        ///< Its face's Gauss points.
  unsigned wall_axes;  ///< A bit for each axis along which a wall reflects it.
};

/// Walls along these axes reverse the normal momentum and magnetic field. `place` is in a `WholeState`.
HOST_DEVICE Real reflection_sign(unsigned wall_axes, int place) {
  return ((wall_axes << 1 | wall_axes << WholeGas::field) >> place & 1) != 0 ? -1 : 1;
}

/// Finds the largest signal rate of the physical ones, and one more than the last boundary that has another.
struct SetInflowStates {
  static constexpr std::string_view name = "inflow_states";
  static constexpr Family family = Family::dot;
  using Result = Totals<0, 2>;
  WholeGas gas;
  Vec3 inverse_size;
  View<const InflowGhost> ghosts;
  View<const Real> weights;
  FieldView<const Real> values;
  WholeStates states;  ///< Its field may be left out.

  Cost cost_per_row() const {
    return {.bytes = sizeof(InflowGhost) + 2.0 * values.components * sizeof(Real), .flops = 80};
  }

  HOST_DEVICE void operator()(Index number, Result& totals) const {
    const InflowGhost ghost = ghosts[number];
    WholePrimitive W{};
    for (Index point = ghost.points.begin; point < ghost.points.end; ++point)
      W += weights[point] * primitive_at(values, point);
    const Real rate = gas.signal_rate(W, inverse_size);
    if (!(WholeGas::is_physical(W) > 0 && std::isfinite(rate))) return totals.raise(1, ghost.boundary + 1);
    totals.raise(0, rate);
    if (states.field.data == nullptr) return;
    WholePrimitive U = gas.conserved(W);
    UNROLL for (int i = 0; i < WholeGas::count; ++i) U[i] *= reflection_sign(ghost.wall_axes, i);
    states.store(number, U);
  }
};

}  // namespace eddyline::compressible
