/// A stage of MOOD (Clain, Diot and Loubere, J. Comput. Phys. 230, 2011): a step of Euler's method with unlimited
/// polynomials, whose result is checked afterwards. A face takes the lower degree of its two cells, on both its sides.
#pragma once

#include "discretization/physics/compressible/cell_kernels.hpp"
#include "discretization/physics/compressible/flow_sensor.hpp"
#include "discretization/physics/compressible/hydrostatics.hpp"

namespace eddyline::compressible {

/// A `Reconstruction` on a device.
struct PolynomialView {
  int cells;
  int points;
  View<const int> offsets;  ///< Of the stencil's cells in the kernel's patch of U.
  View<const Real> point_weights;
  View<const Real> weights;
  View<const Real> layer_weights;
  View<const Real> point_potentials;  ///< For each axis and each point of a face: that of gravity, from the centre.
};

/// next = kept start + (1 - kept) (state + dt R(state))
template <class Gas, bool Gravity>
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
    Patch<Cells<1>, 1> signals;          ///< See `signal_of`.
    Patch<Cells<1>, 1> mass_divergence;  ///< With gravity only.
  };

  Pass<Gas> pass;
  PolynomialView polynomials;
  FieldView<const Real> start;
  Real kept;
  bool checks_extrema;
  /// Under oblique gravity, the polynomials' errors drive jets a cell wide in a neutral atmosphere. So the low-Mach
  /// correction leaves the share `oblique_head` rho / p of the damping, which vanishes with the cells' size.
  Real oblique_head;

  Cost cost_per_row() const {
    const double flops = 1.2 * D * polynomials.points * (6 * N * polynomials.cells + 210) + 350;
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
    visit_sites(
        team, typename TileShape<D>::Cross{}, VISIT_SITE { sense(at, s); });
    team.sync();
    find_fluxes<0>(team, tile, s);
    find_fluxes<1>(team, tile, s);
    if constexpr (D == 3) find_fluxes<2>(team, tile, s);
    team.sync();
    team.for_each(
        Cells<0>{}, VISIT_SITE { totals.add(0, update(tile, at, s)); });
  }

 private:
  HOST_DEVICE bool balances(int axis) const { return Gravity && pass.has_gravity(axis); }

  /// The differences of the velocity are linearized: du = (d(rho u) - u d rho) / rho.
  template <class Number>
  HOST_DEVICE void sense(const Site<Number>& at, Scratch& s) const {
    const Vec<Number, N> W = pass.gas.primitive(s.U[at]);
    const Number volume = 1.0 / W[0];
    const auto rise = [&](int axis, int i) __attribute__((always_inline)) {
      const auto of = [&](int component) {
        return s.U(at.moved(axis, 1), component) - s.U(at.moved(axis, -1), component);
      };
      return volume * (of(1 + i) - W[1 + i] * of(0));
    };
    Number signal = signal_of(pass.gas, pass.inverse_size, W, rise);
    if constexpr (Gravity) {
      signal = fmin(signal, fmax(1.0 - oblique_head * W[0] / W[Gas::energy], Number(0)));
      Number divergence = 0;
      UNROLL for (int axis = 0; axis < D; ++axis) {
        const auto across = [&](int steps) {
          return s.U(at.moved(axis, steps), 1 + axis) - s.U(at.moved(axis, -steps), 1 + axis);
        };
        divergence += (pass.inverse_size[axis] / 12) * (8.0 * across(1) - across(2));
      }
      s.mass_divergence.store(at, {divergence});
    }
    s.signals.store(at, {signal});
  }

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
  HOST_DEVICE Vec<Number, N> lowered_at(const Tile<D>& tile, const Site<Number>& cell, int axis, int direction,
                                        const Number& fallback, const Scratch& s) const {
    const Vec<Number, N> W = pass.gas.primitive(s.U[cell]);
    Vec<Number, N> before = pass.gas.primitive(s.U[cell.moved(axis, -1)]);
    Vec<Number, N> after = pass.gas.primitive(s.U[cell.moved(axis, 1)]);
    HydrostaticLine<Number> rest{};
    if (balances(axis)) rest = line_through(pass, tile, axis, cell);
    rest.level(before[Gas::energy], after[Gas::energy]);
    Vec<Number, N> face = W + Real(direction) * half_slope(pass.steepness, before, W, after);
    face[Gas::energy] += rest.own.on_face(direction);
    return if_positive(fmax(fallback - Real{limited_slopes}, -face[Gas::energy]), W, face);
  }

  /// The hydrostatic pressures of the six cells in line with a face, less that on the face.
  template <class Number>
  HOST_DEVICE Vec<Number, 6> column_across(const Tile<D>& tile, int axis, const Site<Number>& at) const {
    Vec<Number, 6> column;
    UNROLL for (int direction = -1; direction <= 1; direction += 2) {
      Number on_face = 0;
      UNROLL for (int k = 0; k < 3; ++k) {
        const int steps = direction > 0 ? k : -1 - k;
        const Hydrostatic<Number> rest = hydrostatic_at(pass, tile, axis, at.moved(axis, steps));
        column[3 + steps] = on_face - rest.on_face(-direction);
        on_face += (2.0 * direction) * rest.odd;
      }
    }
    return column;
  }

  /// What the polynomial of the cell below or above the face makes of that column, where it should give zero.
  template <class Number>
  HOST_DEVICE Number column_error(const Vec<Number, 6>& column, int above, int side, int point) const {
    const Real* const weights = polynomials.layer_weights.data + (side * polynomials.points + point) * 5;
    Number sum = 0;
    UNROLL for (int k = 0; k < 5; ++k) sum += weights[k] * column[above + k];
    return sum;
  }

  /// The work of gravity on the mean of a cell's two mass fluxes is of second order. Two fluxes of energy make it
  /// fourth: the potential energy that each Gauss point's mass has over the face's centre, and this one,
  /// g h^2 div(rho u) / 12. A flow that keeps the density of an isentropic atmosphere then keeps its entropy too.
  /// `odd` is that `Hydrostatic` part of both cells, whose sum vanishes on a wall.
  template <class Number>
  HOST_DEVICE Number work_correction(int axis, const Site<Number>& at, const Vec<Number, 2>& odd,
                                     const Scratch& s) const {
    const Site<Number> below = at.moved(axis, -1);
    return (odd[0] + odd[1]) * (s.mass_divergence(below) + s.mass_divergence(at)) /
           ((12 * pass.inverse_size[axis]) * (s.U(below, 0) + s.U(at, 0)));
  }

  /// The ghosts beyond a wall continue the atmosphere, so it is the face that gets the mirror image.
  template <class Number>
  HOST_DEVICE void reflect_at_walls(int axis, const Vec<Number, 2>& odd, Vec<Number, N> (&W)[2]) const {
    UNROLL for (int side = 0; side < 2; ++side) {
      const Number is_ghost = -pass.gravity[axis] * odd[side];
      if (!any_positive(is_ghost)) continue;
      Vec<Number, N> image = W[1 - side];
      image[1 + axis] = -image[1 + axis];
      W[side] = if_positive(is_ghost, image, W[side]);
    }
  }

  template <int Axis, class Team>
  HOST_DEVICE void find_fluxes(const Team& team, const Tile<D>& tile, Scratch& s) const {
    using Number = typename Team::Number;
    team.for_each(
        typename TileShape<D>::template Faces<Axis, 0>{}, VISIT_SITE {
          const Number fallback = pass.fallback_across(Axis, at, s.fallbacks);
          const FaceRegime<Number> regime =
              regime_across(Axis, s.signals(at.moved(Axis, -1)), s.signals(at), fallback - Real{limited_slopes});
          Vec<Number, N> flux{};
          Vec<Number, 6> column{};
          Vec<Number, 2> odd{};
          if (balances(Axis)) {
            odd = {hydrostatic_at(pass, tile, Axis, at.moved(Axis, -1)).odd, hydrostatic_at(pass, tile, Axis, at).odd};
            column = column_across(tile, Axis, at);
            if (polynomials.points > 1)
              flux[Gas::energy] = if_positive(fallback, Number(0), work_correction(Axis, at, odd, s));
          }
          for (int point = 0; point < polynomials.points; ++point) {
            Vec<Number, N> W[2];
            UNROLL for (int above = 0; above < 2; ++above) {
              const Site<Number> cell = at.moved(Axis, above - 1);
              const int side = 2 * Axis + 1 - above;
              W[above] = polynomial_at(cell, side, point, s);
              if (balances(Axis)) W[above][Gas::energy] -= column_error(column, above, side, point);
              if (any_positive(fallback))
                W[above] = if_positive(fallback, lowered_at(tile, cell, Axis, 1 - 2 * above, fallback, s), W[above]);
            }
            if (balances(Axis)) reflect_at_walls(Axis, odd, W);
            const RiemannFan<Gas, Number, Axis> fan(pass.gas, W[0], W[1]);
            Vec<Number, N> here = fan.flux(pass.solver, regime);
            if constexpr (Gravity)
              here[Gas::energy] += polynomials.point_potentials[Axis * polynomials.points + point] * here[0];
            flux += polynomials.point_weights[point] * here;
          }
          s.fluxes.template across<Axis>().store(at, flux);
        });
  }

  /// Returns whether the cell is troubled. One that has fallen back need only be physical.
  template <class Number>
  HOST_DEVICE Number update(const Tile<D>& tile, const Site<Number>& at, const Scratch& s) const {
    const Vec<Number, N> old = s.U[at];
    Vec<Number, N> U = old - s.fluxes.loss(at, pass.dt * pass.inverse_size);
    if constexpr (Gravity) add_gravity(pass, at, s.fluxes, old[0], pass.is_first() ? Number(0) : s.fallbacks(at), U);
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
