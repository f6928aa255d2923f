/// A whole step of the MUSCL-Hancock scheme (van Leer, SIAM J. Sci. Stat. Comput. 5, 1984) in one kernel, which reads
/// the state and writes the next, and sums what the history and the next step's length need.
#pragma once

#include "discretization/physics/compressible/cell_kernels.hpp"
#include "discretization/physics/compressible/constrained_transport.hpp"

namespace eddyline::compressible {

template <class Gas>
struct MusclHancock {
  static constexpr std::string_view name = Gas::is_magnetic ? "mhd_step" : "muscl_hancock";
  static constexpr Family family = Family::spmv;
  static constexpr int D = Gas::dimension;
  static constexpr int N = Gas::count;
  static constexpr int team_size = D == 2 ? 96 : Gas::is_magnetic ? 384 : 256;
  static constexpr int face_margin = Gas::is_magnetic ? 1 : 0;  ///< An edge needs the faces on all its sides.
  template <int Margin>
  using Cells = typename TileShape<D>::template Cells<Margin>;
  using Result = GasTotals;

  struct Scratch {
    union {
      Patch<Cells<2>, N> W;  ///< With what gravity adds in half a step.
      FaceFluxes<Gas, face_margin> fluxes;
    };
    Patch<Cells<1>, N> middle;  ///< W at mid-step.
    Patch<Cells<1>, N> half_slopes[D];
    Patch<Cells<2>, 1> fallbacks;  ///< In the first pass, which has none, one where a cell stays flat.
    std::conditional_t<Gas::is_magnetic, EdgeFields<Gas>, char> edges;
  };

  Pass<Gas> pass;

  Cost cost_per_row() const {
    constexpr double flops = Gas::is_magnetic ? (D == 2 ? 2600 : 6500) : (D == 2 ? 750 : 1650);
    return {.bytes = Cells<0>::size * (pass.is_first() ? 2.0 * Gas::stored : 1) * sizeof(Real),
            .flops = pass.is_first() ? Cells<0>::size * flops : 0};
  }

  template <class Team, class Sums>
  HOST_DEVICE void operator()(Index row, const Team& team, Scratch& s, Sums& totals) const {
    const Tile<D> tile = pass.tile(row);
    if (!pass.load_fallbacks(team, tile, s.fallbacks)) return;
    team.for_each(
        Cells<2>{}, VISIT_SITE {
          auto W = pass.gas.primitive(tile.template load<N>(pass.state, at));
          UNROLL for (int axis = 0; axis < D; ++axis) W[1 + axis] += (0.5 * pass.dt) * pass.gravity[axis];
          s.W.store(at, W);
        });
    team.sync();
    team.for_each(
        Cells<1>{}, VISIT_SITE { predict(tile, at, s); });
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
  template <class T>
  HOST_DEVICE static FieldView<T> rises_in(FieldView<T> state) {
    return {state.component(N).data, state.stride, D};
  }

  /// W(t + dt/2) = W - dt/2 sum A(W) dW/dx. A cell stays flat if that would leave a face without a positive density or
  /// pressure, or if it or a neighbour is troubled.
  template <class Number>
  HOST_DEVICE void predict(const Tile<D>& tile, const Site<Number>& at, Scratch& s) const {
    const Vec<Number, N> W = s.W[at];
    const Number volume = 1.0 / W[0];
    Vec<Number, D> rises{};
    if constexpr (Gas::is_magnetic) rises = tile.template load<D>(rises_in(pass.state), at);
    Vec<Number, N> middle = W;
    Number density_slope = 0;
    Number pressure_slope = 0;
    UNROLL for (int axis = 0; axis < D; ++axis) {
      Vec<Number, N> slope = half_slope(pass.steepness, s.W[at.moved(axis, -1)], W, s.W[at.moved(axis, 1)]);
      if constexpr (Gas::is_magnetic) slope[Gas::field + axis] = rises[axis];
      s.half_slopes[axis].store(at, slope);
      middle -= (pass.dt * pass.inverse_size[axis]) * pass.gas.quasilinear(axis, W, volume, slope);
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
      UNROLL for (int axis = 0; axis < D; ++axis) {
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
    using Number = typename Team::Number;
    team.for_each(
        typename TileShape<D>::template Faces<Axis, face_margin>{}, VISIT_SITE {
          if constexpr (Axis == 1 && !Gas::is_magnetic) pass.prefetch(team, tile, at);
          Vec<Number, N> left = s.middle[at.moved(Axis, -1)] + s.half_slopes[Axis][at.moved(Axis, -1)];
          Vec<Number, N> right = s.middle[at] - s.half_slopes[Axis][at];
          if constexpr (Gas::is_magnetic) {
            left[Gas::field + Axis] = right[Gas::field + Axis] =
                0.5 * (left[Gas::field + Axis] + right[Gas::field + Axis]);
          }
          const RiemannFan<Gas, Number, Axis> fan(pass.gas, left, right);
          s.fluxes.template across<Axis>().store(at,
                                                 fan.flux(pass.solver, pass.fallback_across(Axis, at, s.fallbacks)));
        });
  }

  template <class Number, class Sums>
  HOST_DEVICE void update(const Tile<D>& tile, const Site<Number>& at, const Scratch& s, Sums& totals) const {
    const Vec3 courant = pass.dt * pass.inverse_size;
    const Vec<Number, N> old = tile.template load<N>(pass.state, at);
    Vec<Number, N> U = old - s.fluxes.loss(at, courant);
    if (pass.has_gravity()) {
      const Vec<Number, N> middle = 0.5 * (old + U);
      U += pass.fall(middle + 0.5 * pass.fall(middle));
    }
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
