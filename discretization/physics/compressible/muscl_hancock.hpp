/// A whole step of the MUSCL-Hancock scheme (van Leer, SIAM J. Sci. Stat. Comput. 5, 1984) in one kernel, which reads
/// the state and writes the next, and sums what the history and the next step's length need.
#pragma once

#include "discretization/physics/compressible/cell_kernels.hpp"
#include "discretization/physics/compressible/constrained_transport.hpp"
#include "discretization/physics/compressible/flow_sensor.hpp"
#include "discretization/physics/compressible/hydrostatics.hpp"

namespace eddyline::compressible {

template <class Gas, bool Gravity>
struct MusclHancock {
  static constexpr std::string_view name = Gas::is_magnetic ? "mhd_step" : "muscl_hancock";
  static constexpr Family family = Family::spmv;
  static constexpr int D = Gas::dimension;
  static constexpr int N = Gas::count;
  static constexpr int team_size = D == 2 ? 96 : Gas::is_magnetic ? 384 : 288;
  static constexpr int face_margin = Gas::is_magnetic ? 1 : 0;  ///< An edge needs the faces on all its sides.
  template <int Margin>
  using Cells = typename TileShape<D>::template Cells<Margin>;
  template <int Axis>
  using Faces = typename TileShape<D>::template Faces<Axis, face_margin>;
  using Predicted = std::conditional_t<Gas::is_magnetic, Cells<1>, typename TileShape<D>::Cross>;
  using Result = GasTotals;

  struct Scratch {
    union {
      Patch<Cells<2>, N> W;
      FaceFluxes<Gas, face_margin> fluxes;
    };
    Patch<Cells<1>, N> middle;  ///< W at mid-step.
    Patch<Cells<1>, N> half_slopes[D];
    Patch<Cells<2>, 1> fallbacks;  ///< In the first pass, which has none, one where a cell stays flat.
    union {
      Patch<Cells<1>, 1> signals;  ///< See `signal_of`.
      std::conditional_t<Gas::is_magnetic, EdgeFields<Gas>, char> edges;
    };
  };

  Pass<Gas> pass;

  Cost cost_per_row() const {
    constexpr double flops = Gas::is_magnetic ? (D == 2 ? 2750 : 6850) : (D == 2 ? 850 : 1800);
    return {.bytes = Cells<0>::size * (pass.is_first() ? 2.0 * Gas::stored : 1) * sizeof(Real),
            .flops = pass.is_first() ? Cells<0>::size * flops : 0};
  }

  template <class Team, class Sums>
  HOST_DEVICE void operator()(Index row, const Team& team, Scratch& s, Sums& totals) const {
    const Tile<D> tile = pass.tile(row);
    if (!pass.load_fallbacks(team, tile, s.fallbacks)) return;
    team.for_each(
        Cells<2>{}, VISIT_SITE {
          if (is_needed(at)) s.W.store(at, pass.gas.primitive(tile.template load<N>(pass.state, at)));
        });
    team.sync();
    visit_sites(
        team, Predicted{}, VISIT_SITE { sense(at, s); });
    predict_all(team, tile, s);
    team.sync();
    find_fluxes<0>(team, tile, s);
    find_fluxes<1>(team, tile, s);
    if constexpr (D == 3) find_fluxes<2>(team, tile, s);
    team.sync();
    if constexpr (Gas::is_magnetic) {
      s.edges.find(team, s.middle, s.fluxes, pass.dt * pass.inverse_size);
      team.sync();
    }
    team.for_each(
        Cells<0>{}, VISIT_SITE { update(tile, at, s, totals); });
  }

 private:
  HOST_DEVICE bool balances(int axis) const { return Gravity && pass.has_gravity(axis); }

  /// Without edge fields, the corners of the margin are not.
  template <class Number>
  HOST_DEVICE static bool is_needed(const Site<Number>& at) {
    return D == 2 || Gas::is_magnetic || TileShape<D>::distance_of(at.place) <= 2;
  }

  template <class Number>
  HOST_DEVICE void sense(const Site<Number>& at, Scratch& s) const {
    const auto rise = [&](int axis, int i) __attribute__((always_inline)) {
      return s.W(at.moved(axis, 1), 1 + i) - s.W(at.moved(axis, -1), 1 + i);
    };
    s.signals.store(at, {has_contact(pass.solver) ? signal_of(pass.gas, pass.inverse_size, s.W[at], rise) : Number(0)});
  }

  template <class T>
  HOST_DEVICE static FieldView<T> rises_in(FieldView<T> state) {
    return {state.component(N).data, state.stride, D};
  }

  /// The share of the magnetic pressure that joins the gas's in the balance with gravity. Below a plasma beta of 0.2,
  /// the gas's pressure is too small to be taken from the sum.
  template <class Number>
  HOST_DEVICE static Number magnetic_share(const Vec<Number, N>& W) {
    return W[Gas::energy] / fmax(W[Gas::energy], 0.2 * Gas::magnetic_energy(W));
  }

  /// What both faces add to the cell's pressure.
  template <class Number>
  HOST_DEVICE static Number even_part(const Hydrostatic<Number>& rest, const Vec<Number, N>& W,
                                      const Vec<Number, N>& slope) {
    if constexpr (Gas::is_magnetic) return rest.even - magnetic_share(W) * Gas::magnetic_energy(slope);
    return rest.even;
  }

  /// The slopes of density and pressure under gravity, and the cell's two `Hydrostatic` parts.
  template <class Number>
  HOST_DEVICE Vec<Number, 4> balance(const Tile<D>& tile, int axis, const Site<Number>& at, const Scratch& s) const {
    const HydrostaticLine<Number> rest = line_through(pass, tile, axis, at);
    const Vec<Number, N> before = s.W[at.moved(axis, -1)];
    const Vec<Number, N> W = s.W[at];
    const Vec<Number, N> after = s.W[at.moved(axis, 1)];
    Vec<Number, 2> low{before[0], before[Gas::energy]};
    Vec<Number, 2> high{after[0], after[Gas::energy]};
    rest.continue_density(W[0], low[0], high[0]);
    rest.level(low[1], high[1]);
    Number gas_slope = rest.own.odd;
    if constexpr (Gas::is_magnetic) {
      Vec<Number, N> slope = half_slope(pass.steepness, before, W, after);
      slope[Gas::field + axis] = tile.template load<D>(rises_in(pass.state), at)[axis];
      const Number share = magnetic_share(W);
      low[1] += share * (Gas::magnetic_energy(before) - Gas::magnetic_energy(W));
      high[1] += share * (Gas::magnetic_energy(after) - Gas::magnetic_energy(W));
      gas_slope -= share * Gas::product(W, Gas::field, slope, Gas::field);
    }
    const Vec<Number, 2> limited = half_slope(pass.steepness, low, {W[0], W[Gas::energy]}, high);
    return {limited[0], gas_slope + limited[1], rest.own.odd, rest.own.even};
  }

  /// A thread reads only the signals that it has written. The CPU has too few registers to balance and predict at once.
  template <class Team>
  HOST_DEVICE void predict_all(const Team& team, const Tile<D>& tile, Scratch& s) const {
    if constexpr (Gravity && Site<typename Team::Number>::lanes > 1) {
      Patch<Cells<1>, 4> balanced[D];
      UNROLL for (int axis = 0; axis < D; ++axis) {
        if (balances(axis))
          visit_sites(
              team, Predicted{}, VISIT_SITE { balanced[axis].store(at, balance(tile, axis, at, s)); });
      }
      visit_sites(
          team, Predicted{}, VISIT_SITE {
            predict(
                tile, at, [&](int axis) __attribute__((always_inline)) { return balanced[axis][at]; }, s);
          });
    } else {
      visit_sites(
          team, Predicted{}, VISIT_SITE {
            predict(
                tile, at, [&](int axis) __attribute__((always_inline)) { return balance(tile, axis, at, s); }, s);
          });
    }
  }

  /// W(t + dt/2) = W + dt/2 (g - sum A(W) dW/dx). A cell stays flat if that would leave a face without a positive
  /// density or pressure, or if it or a neighbour is troubled. Gravity acts through the hydrostatic slope, which ghosts
  /// mirror or lack.
  template <class Number, class Balance>
  HOST_DEVICE void predict(const Tile<D>& tile, const Site<Number>& at, const Balance& balance_along,
                           Scratch& s) const {
    const Vec<Number, N> W = s.W[at];
    const Number volume = 1.0 / W[0];
    Vec<Number, D> rises{};
    if constexpr (Gas::is_magnetic) rises = tile.template load<D>(rises_in(pass.state), at);
    Vec<Number, N> middle = W;
    const Number low_mach = fmax(s.signals(at), Number(0));
    Number density_slope = 0;
    Number pressure_slope = 0;
    UNROLL for (int axis = 0; axis < D; ++axis) {
      const Real courant = pass.dt * pass.inverse_size[axis];
      const Vec<Number, N> before = s.W[at.moved(axis, -1)];
      const Vec<Number, N> after = s.W[at.moved(axis, 1)];
      Vec<Number, N> slope = half_slope(pass.steepness, before, W, after);
      if constexpr (Gas::is_magnetic) slope[Gas::field + axis] = rises[axis];
      // At a low Mach number, what the limiter adds to div u would outweigh the flow's own differences of pressure.
      slope[1 + axis] += low_mach * (0.25 * (after[1 + axis] - before[1 + axis]) - slope[1 + axis]);
      if (balances(axis)) {
        const Vec<Number, 4> balanced = balance_along(axis);
        const Hydrostatic<Number> rest{balanced[2], balanced[3]};
        slope[0] = balanced[0];
        slope[Gas::energy] = balanced[1];
        middle[1 + axis] += courant * volume * rest.odd;
        pressure_slope = fmax(pressure_slope, fabs(slope[Gas::energy]) - even_part(rest, W, slope));
      }
      s.half_slopes[axis].store(at, slope);
      middle -= courant * pass.gas.quasilinear(axis, W, volume, slope);
      density_slope = fmax(density_slope, fabs(slope[0]));
      pressure_slope = fmax(pressure_slope, fabs(slope[Gas::energy]));
    }

    Number is_flat =
        if_positive(fmin(middle[0] - density_slope, middle[Gas::energy] - pressure_slope), Number(0), Number(1));
    UNROLL for (int axis = 0; axis < D; ++axis) {
      if (!pass.is_first()) is_flat += pass.fallback_across(axis, at, s.fallbacks) + s.fallbacks(at.moved(axis, 1));
    }
    if (any_positive(is_flat)) {
      middle = if_positive(is_flat, W, middle);
      s.signals.store(at, {if_positive(is_flat, fmin(s.signals(at), Number(flat_signal)), s.signals(at))});
      UNROLL for (int axis = 0; axis < D; ++axis) {
        if (balances(axis)) {
          const Number kick = (pass.dt * pass.inverse_size[axis]) * volume * hydrostatic_at(pass, tile, axis, at).odd;
          middle[1 + axis] += if_positive(is_flat, kick, Number(0));
        }
        Vec<Number, N> none{};
        if constexpr (Gas::is_magnetic) none[Gas::field + axis] = rises[axis];
        s.half_slopes[axis].store(at, if_positive(is_flat, none, s.half_slopes[axis][at]));
      }
    }
    s.middle.store(at, middle);
    if (pass.is_first()) s.fallbacks.store(at, {is_flat});
  }

  template <int Axis, class Team>
  HOST_DEVICE void find_fluxes(const Team& team, const Tile<D>& tile, Scratch& s) const {
    constexpr int warp = 32;
    constexpr int earlier =
        (Axis > 0 ? round_up(Faces<0>::size, warp) : 0) + (Axis > 1 ? round_up(Faces<1>::size, warp) : 0);
    visit_sites<earlier % team_size>(
        team, Faces<Axis>{}, VISIT_SITE {
          if constexpr (Axis == 1 && !Gas::is_magnetic) pass.prefetch(team, tile, at);
          s.fluxes.template across<Axis>().store(at, flux_across<Axis>(tile, at, s));
        });
  }

  /// With less damping of the normal velocity, sound would grow at Courant numbers above 0.27. So the low-Mach
  /// correction also moves that velocity and the pressure towards the means of the two cells, which is stable up to
  /// one.
  template <int Axis, class Number>
  HOST_DEVICE Vec<Number, N> flux_across(const Tile<D>& tile, const Site<Number>& at, const Scratch& s) const {
    const Site<Number> below = at.moved(Axis, -1);
    const Vec<Number, N> left_slope = s.half_slopes[Axis][below];
    const Vec<Number, N> right_slope = s.half_slopes[Axis][at];
    const Vec<Number, N> left_middle = s.middle[below];
    const Vec<Number, N> right_middle = s.middle[at];
    Vec<Number, N> left = left_middle + left_slope;
    Vec<Number, N> right = right_middle - right_slope;
    const FaceRegime<Number> regime =
        regime_across(Axis, s.signals(below), s.signals(at), pass.fallback_across(Axis, at, s.fallbacks));
    Number bend = right_slope[Gas::energy] - left_slope[Gas::energy];
    if constexpr (Gas::is_magnetic) {
      left[Gas::field + Axis] = right[Gas::field + Axis] = 0.5 * (left[Gas::field + Axis] + right[Gas::field + Axis]);
      bend += Gas::product(right_middle, Gas::field, right_slope, Gas::field) -
              Gas::product(left_middle, Gas::field, left_slope, Gas::field);
    }
    if (balances(Axis)) {
      const Hydrostatic<Number> left_rest = hydrostatic_at(pass, tile, Axis, below);
      const Hydrostatic<Number> right_rest = hydrostatic_at(pass, tile, Axis, at);
      const Number is_rough = -fmin(s.signals(below), s.signals(at));
      left[Gas::energy] += if_positive(is_rough, Number(0), even_part(left_rest, left_middle, left_slope));
      right[Gas::energy] += if_positive(is_rough, Number(0), even_part(right_rest, right_middle, right_slope));
      bend -= right_rest.odd - left_rest.odd;
    }
    const Number share = 0.5 * regime.low_mach;
    const Number drift = share * (right_slope[1 + Axis] - left_slope[1 + Axis]);
    left[1 + Axis] += drift;
    right[1 + Axis] += drift;
    return RiemannFan<Gas, Number, Axis>(pass.gas, left, right).flux(pass.solver, regime, share * bend);
  }

  template <class Number, class Sums>
  HOST_DEVICE void update(const Tile<D>& tile, const Site<Number>& at, const Scratch& s, Sums& totals) const {
    const Vec3 courant = pass.dt * pass.inverse_size;
    const Vec<Number, N> old = tile.template load<N>(pass.state, at);
    Vec<Number, N> U = old - s.fluxes.loss(at, courant);
    if constexpr (Gravity)
      add_gravity(pass, at, s.fluxes, 0.5 * (old[0] + U[0]), pass.is_first() ? Number(0) : s.fallbacks(at), U);
    Vec<Number, D> rises{};
    if constexpr (Gas::is_magnetic) {
      rises = tile.template load<D>(rises_in(pass.state), at);
      const Number expected = Gas::magnetic_energy(U);
      s.edges.advance(at, courant, old, U, rises);
      if (!pass.is_first()) U[Gas::energy] += rescue(U, Gas::magnetic_energy(U) - expected, s.fallbacks(at));
      tile.store(at, rises, rises_in(pass.next));
    }
    tile.store(at, U, pass.next);
    const Vec<Number, N> W = pass.gas.primitive(U);
    totals.add(troubled_sum, pass.judge(tile, at, Gas::is_physical(W)));
    if (pass.is_first()) totals.add(flat_sum, s.fallbacks(at));
    add_cell(pass.gas, U, W, rises, pass.inverse_size, totals);
  }

  /// The edges give B more energy than the fluxes of E allow for. Where that leaves a cell of first order without a
  /// pressure, E gains the `surplus` (Balsara and Spicer, J. Comput. Phys. 149, 1999).
  template <class Number>
  HOST_DEVICE Number rescue(const Vec<Number, N>& U, const Number& surplus, const Number& fallback) const {
    return if_positive(fallback * (1.0 - Gas::is_physical(pass.gas.primitive(U))), surplus, Number(0));
  }
};

}  // namespace eddyline::compressible
