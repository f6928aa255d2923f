/// Gives the cells and the ghosts of a state their `Hydrostatic` parts.
#pragma once

#include "discretization/physics/compressible/hydrostatics.hpp"

namespace eddyline::compressible {

/// Finds both parts on a line of cells across a leaf. The slope is that of ln rho, which makes an isothermal layer
/// exact. It comes from the UNO scheme (Harten and Osher, SIAM J. Numer. Anal. 24, 1987), which is as accurate beside a
/// jump or a kink as elsewhere. At a side of the box it is one-sided.
template <int D>
struct FindHydrostatics {
  static constexpr std::string_view name = "hydrostatics";
  static constexpr Family family = Family::spmv;
  blocks::WideView<D> leaves;
  View<const int> outer_sides;  ///< For each leaf, a bit for each of its sides that is one of the box.
  int axis_count;
  Coordinates axes;  ///< Those with gravity.
  Vec3 head;         ///< g h.
  View<const Real> density;
  FieldView<Real> parts;

  int rows_per_leaf() const { return axis_count * blocks::LeafShape{D}.side_cells(); }
  static Cost cost_per_row() { return {.bytes = 3 * leaf_width * sizeof(Real), .flops = 30 * leaf_width}; }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    using Number = Lanes<Real, Row>;
    constexpr unsigned lines = blocks::LeafShape{D}.side_cells();
    unsigned line = 0;
    if constexpr (std::is_integral_v<Row>) {
      line = row;
    } else {
      line = row.first;
    }
    const unsigned sheet = line / lines;
    const int turn = sheet % axis_count;
    const blocks::WideLeaf<D> leaf = leaves.leaf(sheet / axis_count);
    const int a = line % lines % leaf_width;
    const int b = line % lines / leaf_width;
    if (axes[turn] == 0) return find<0, Number>(leaf, {0, a, b}, turn);
    if (axes[turn] == 1) return find<1, Number>(leaf, {a, 0, b}, turn);
    if constexpr (D == 3) find<2, Number>(leaf, {a, b, 0}, turn);
  }

 private:
  /// even / (g h rho) where ln rho rises by x from cell to cell: coth(x/2)/2 - 1/x, as a series in tanh(x/2).
  template <class Number>
  HOST_DEVICE static Number even_share(const Number& below, const Number& above) {
    const Number t = (above - below) / (above + below);
    return t * (1.0 / 6 + t * t * (2.0 / 45 + t * t * (22.0 / 945)));
  }

  /// The lanes are neighbouring lines, which lie apart in memory if they run along x.
  template <int Axis, class Number>
  HOST_DEVICE static Number load(const Real* first) {
    if constexpr (Axis == 0 && Site<Number>::lanes > 1) {
      constexpr Index apart[]{0, leaf_width, 2 * leaf_width, 3 * leaf_width};
      return Number::gather(first, apart);
    } else {
      return Site<Number>::load(first);
    }
  }
  template <int Axis, class Number>
  HOST_DEVICE static void store(const Number& value, Real* first) {
    if constexpr (Axis == 0 && Site<Number>::lanes > 1) {
      UNROLL for (int lane = 0; lane < Site<Number>::lanes; ++lane) first[lane * leaf_width] = value.lanes[lane];
    } else {
      Site<Number>::store(value, first);
    }
  }

  template <int Axis, class Number>
  HOST_DEVICE void find(const blocks::WideLeaf<D>& leaf, const Coordinates& first, int turn) const {
    constexpr int n = leaf_width;
    Number rho[n + 4];  // From two cells before the leaf.
    UNROLL for (int i = 0; i < n + 4; ++i) {
      rho[i] = load<Axis, Number>(density.data + leaf.at(first + blocks::along(Axis, i - 2)));
    }
    Number shares[n + 3];  // On the faces between those.
    UNROLL for (int i = 0; i < n + 3; ++i) shares[i] = even_share(rho[i], rho[i + 1]);
    UNROLL for (int upper = 0; upper < 2; ++upper) {
      if ((outer_sides[leaf.number] >> (2 * Axis + upper) & 1) == 0) continue;
      const int last = upper == 1 ? n : 2;
      const int out = upper == 1 ? 1 : -1;
      const Number trend = minmod(shares[last] - shares[last - out], shares[last - out] - shares[last - 2 * out]);
      shares[last + out] = shares[last] + trend;
      shares[last + 2 * out] = shares[last] + 2.0 * trend;
    }
    const auto half_trend = [&](int face) __attribute__((always_inline)) {
      return 0.5 * minmod(shares[face + 1] - shares[face], shares[face + 2] - shares[face + 1]);
    };
    const Index begin = leaf.at(first);
    UNROLL for (int i = 0; i < n; ++i) {
      const Index position = begin + i * blocks::LeafShape{D}.stride(Axis);
      const Number share = minmod(shares[i + 1] + half_trend(i), shares[i + 2] - half_trend(i + 1));
      const Number weight = head[Axis] * rho[i + 2];
      store<Axis>(0.5 * weight, parts.component(2 * turn).data + position);
      store<Axis>(share * weight, parts.component(2 * turn + 1).data + position);
    }
  }
};

struct HydrostaticGhost {
  enum Kind : signed char { inside, wall, inflow, outflow };
  Index position;
  Kind beyond[3];        ///< What it lies beyond, along each axis.
  signed char steps[3];  ///< From the cell that it has copied.
};

/// Gravity is mirrored beyond a wall, and absent beyond an inflow or an outflow. The ghosts of an outflow have the
/// hydrostatic pressure of the last cell's face.
struct SetHydrostaticGhosts {
  static constexpr std::string_view name = "hydrostatic_ghosts";
  static constexpr Family family = Family::halo;
  View<const HydrostaticGhost> ghosts;
  Coordinates components;  ///< See `Pass`.
  Vec3 head;               ///< g h.
  FieldView<Real> state;
  /// For MOOD, whose polynomials would see a kink in the mirror image: the gas beyond a wall continues the atmosphere.
  bool continues;
  int energy;  ///< That component of the state.
  Real energy_per_pressure;

  static Cost cost_per_row() { return {.bytes = sizeof(HydrostaticGhost) + 5 * sizeof(Real), .flops = 4}; }

  HOST_DEVICE void operator()(Index number) const {
    const HydrostaticGhost ghost = ghosts[number];
    const Real density = state.component(0)[ghost.position];
    UNROLL for (int axis = 0; axis < 3; ++axis) {
      if (components[axis] == 0) continue;
      const View<Real> odd = state.component(components[axis]);
      const View<Real> even = state.component(components[axis] + 1);
      Hydrostatic<Real> rest{0.5 * head[axis] * density, even[ghost.position]};
      if (ghost.beyond[axis] == HydrostaticGhost::inflow) rest = {0, 0};
      if (ghost.beyond[axis] == HydrostaticGhost::outflow) rest = {0, rest.on_face(ghost.steps[axis])};
      if (ghost.beyond[axis] == HydrostaticGhost::wall) {
        if (continues) rest.even -= continue_atmosphere(ghost.position, ghost.steps[axis], head[axis], rest);
        rest.odd = -rest.odd;
      }
      odd.store(ghost.position, rest.odd);
      even.store(ghost.position, rest.even);
    }
  }

 private:
  /// Along an exponential profile, at the same velocity. Returns what the pressure gains.
  HOST_DEVICE Real continue_atmosphere(Index position, int steps, Real axis_head, const Hydrostatic<Real>& rest) const {
    const Real exponent = fmin(fmax(6 * steps * rest.even / rest.odd, -2.0), 2.0);
    const Real mean_factor = 1 + exponent / 2 * (1 + exponent / 3 * (1 + exponent / 4 * (1 + exponent / 5)));
    const Real growth = exponent * mean_factor;         // exp(exponent) - 1
    const Real density = state.component(0)[position];  // At a corner, another axis may have changed it.
    const Real gain = steps * axis_head * density * mean_factor;
    Real kinetic = 0;
    for (int i = 1; i < energy; ++i) kinetic += 0.5 * square(state.component(i)[position]);
    const Real added = energy_per_pressure * gain + growth * kinetic / density;
    state.component(energy).store(position, state.component(energy)[position] + added);
    for (int i = 0; i < energy; ++i) state.component(i).store(position, (1 + growth) * state.component(i)[position]);
    return gain;
  }
};

}  // namespace eddyline::compressible
