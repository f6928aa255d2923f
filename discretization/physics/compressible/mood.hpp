/// A stage of MOOD (Clain, Diot and Loubere, J. Comput. Phys. 230, 2011): a step of Euler's method with unlimited
/// polynomials, whose result is checked afterwards. A face takes the lower degree of its two cells, on both its sides.
#pragma once

#include "discretization/physics/compressible/cell_kernels.hpp"

namespace eddyline::compressible {

/// A `Reconstruction` on a device.
struct PolynomialView {
  int cells;
  int points;
  View<const int> offsets;  ///< Of the stencil's cells in the kernel's patch of U.
  View<const Real> point_weights;
  View<const Real> weights;
};

/// next = kept start + (1 - kept) (state + dt R(state))
template <class Gas>
struct MoodStage {
  static constexpr std::string_view name = "mood_stage";
  static constexpr Family family = Family::spmv;
  static constexpr int D = Gas::dimension;
  static constexpr int N = Gas::count;
  static constexpr int team_size = D == 2 ? 96 : 160;
  template <int Margin>
  using Cells = typename TileShape<D>::template Cells<Margin>;
  using Result = Totals<1>;  ///< The troubled cells.

  struct Scratch {
    Patch<Cells<3>, N> U;
    FaceFluxes<Gas> fluxes;
    Patch<Cells<1>, 1> fallbacks;
  };

  Pass<Gas> pass;
  PolynomialView polynomials;
  FieldView<const Real> start;
  Real kept;
  bool checks_extrema;

  Cost cost_per_row() const {
    const double flops = 1.2 * D * polynomials.points * (6 * N * polynomials.cells + 200) + 250;
    return {.bytes = Cells<0>::size * (pass.is_first() ? (kept > 0 ? 3.0 : 2.0) * N : 1) * sizeof(Real),
            .flops = pass.is_first() ? Cells<0>::size * flops : 0};
  }

  template <class Team, class Sums>
  HOST_DEVICE void operator()(Index row, const Team& team, Scratch& s, Sums& totals) const {
    const Tile<D> tile = pass.tile(row);
    if (!pass.load_fallbacks(team, tile, s.fallbacks)) return;
    team.for_each(
        Cells<3>{}, VISIT_SITE { s.U.store(at, tile.template load<N>(pass.state, at)); });
    team.sync();
    find_fluxes<0>(team, s);
    find_fluxes<1>(team, s);
    if constexpr (D == 3) find_fluxes<2>(team, s);
    team.sync();
    team.for_each(
        Cells<0>{}, VISIT_SITE { totals.add(0, update(tile, at, s)); });
  }

 private:
  template <class Number>
  HOST_DEVICE Vec<Number, N> polynomial_at(const Site<Number>& cell, int side, int point, const Scratch& s) const {
    const Real* const weights = polynomials.weights.data + (side * polynomials.points + point) * polynomials.cells;
    const Vec<Number, N> own = s.U[cell];
    Vec<Number, N> excess{};
    for (int k = 0; k < polynomials.cells; ++k)
      excess += weights[k] * (s.U[cell.moved(0, polynomials.offsets[k])] - own);
    return pass.gas.primitive(own + excess);
  }

  /// W on the face of a cell that lies towards `direction`, which is 1 or -1.
  template <class Number>
  HOST_DEVICE Vec<Number, N> lowered_at(const Site<Number>& cell, int axis, int direction, const Number& fallback,
                                        const Scratch& s) const {
    const Vec<Number, N> W = pass.gas.primitive(s.U[cell]);
    const Vec<Number, N> slope = half_slope(pass.steepness, pass.gas.primitive(s.U[cell.moved(axis, -direction)]), W,
                                            pass.gas.primitive(s.U[cell.moved(axis, direction)]));
    return if_positive(fallback - Real{limited_slopes}, W, W + slope);
  }

  template <int Axis, class Team>
  HOST_DEVICE void find_fluxes(const Team& team, Scratch& s) const {
    using Number = typename Team::Number;
    team.for_each(
        typename TileShape<D>::template Faces<Axis, 0>{}, VISIT_SITE {
          const Number fallback = pass.fallback_across(Axis, at, s.fallbacks);
          Vec<Number, N> flux{};
          for (int point = 0; point < polynomials.points; ++point) {
            Vec<Number, N> W[2];
            UNROLL for (int above = 0; above < 2; ++above) {
              const Site<Number> cell = at.moved(Axis, above - 1);
              W[above] = polynomial_at(cell, 2 * Axis + 1 - above, point, s);
              if (any_positive(fallback))
                W[above] = if_positive(fallback, lowered_at(cell, Axis, 1 - 2 * above, fallback, s), W[above]);
            }
            const RiemannFan<Gas, Number, Axis> fan(pass.gas, W[0], W[1]);
            flux += polynomials.point_weights[point] * fan.flux(pass.solver, fallback - Real{limited_slopes});
          }
          s.fluxes.template across<Axis>().store(at, flux);
        });
  }

  /// Returns whether the cell is troubled. One that has fallen back need only be physical.
  template <class Number>
  HOST_DEVICE Number update(const Tile<D>& tile, const Site<Number>& at, const Scratch& s) const {
    const Vec<Number, N> old = s.U[at];
    Vec<Number, N> U = old - s.fluxes.loss(at, pass.dt * pass.inverse_size) + pass.fall(old);
    // Euler's method takes rho (g dt)^2 / 2 from the heat, which a cold gas at first order is given back.
    if (!pass.is_first()) {
      const Number loss = (0.5 * square(pass.dt) * dot(pass.gravity, pass.gravity)) * old[0];
      U[Gas::energy] += if_positive(s.fallbacks(at) - Real{limited_slopes}, loss, Number(0));
    }
    Number is_sound = Gas::is_physical(pass.gas.primitive(U));
    if (checks_extrema) {
      const Number is_tame = is_bounded(at, 0, U[0], s) * is_bounded(at, Gas::energy, U[Gas::energy], s);
      is_sound *= pass.is_first() ? is_tame : if_positive(s.fallbacks(at), Number(1), is_tame);
    }
    if (kept > 0) U += kept * (tile.template load<N>(start, at) - U);
    tile.store(at, U, pass.next);
    return pass.judge(tile, at, is_sound);
  }

  /// One if a candidate stays within the old values around it, but for a slack, or lies at a smooth extremum.
  template <class Number>
  HOST_DEVICE Number is_bounded(const Site<Number>& at, int component, const Number& candidate,
                                const Scratch& s) const {
    Number least = s.U(at, component);
    Number largest = least;
    UNROLL for (int k = 0; k < (D == 3 ? 27 : 9); ++k) {
      const Number value =
          s.U(at.moved(0, k % 3 - 1).moved(1, k / 3 % 3 - 1).moved(2, D == 3 ? k / 9 - 1 : 0), component);
      least = fmin(least, value);
      largest = fmax(largest, value);
    }
    const Number slack = fmax(1e-5 * largest, 1e-3 * (largest - least));
    const Number excess = fmax(candidate - largest, least - candidate) - slack;
    if (!any_positive(excess)) return 1;
    return if_positive(excess, is_smooth(at, component, slack, s), Number(1));
  }

  /// One if along each axis the second differences of the cell and its two neighbours differ by less than half the
  /// largest along any, or by less than the slack. After Diot, Clain and Loubere, Comput. Fluids 64 (2012).
  template <class Number>
  HOST_DEVICE Number is_smooth(const Site<Number>& at, int component, const Number& slack, const Scratch& s) const {
    Number size = 0;
    Number spread = 0;
    UNROLL for (int axis = 0; axis < D; ++axis) {
      Number bends[3];
      UNROLL for (int k = 0; k < 3; ++k) {
        bends[k] = s.U(at.moved(axis, k - 2), component) - 2.0 * s.U(at.moved(axis, k - 1), component) +
                   s.U(at.moved(axis, k), component);
        size = fmax(size, fabs(bends[k]));
      }
      spread = fmax(spread, fmax(fmax(bends[0], bends[1]), bends[2]) - fmin(fmin(bends[0], bends[1]), bends[2]));
    }
    return if_positive(fmax(0.5 * size, slack) - spread, Number(1), Number(0));
  }
};

}  // namespace eddyline::compressible
