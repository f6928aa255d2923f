/// The transport of liquid and momentum, one axis after the other (Weymouth and Yue, J. Comput. Phys. 229, 2010).
///
/// The carried field has the fraction and then the velocity. What crosses a face is likewise the liquid's volume and
/// then momentum, for each unit of time and of the whole face's area.
#pragma once

#include <cstdint>

#include "core/device/kernel.hpp"
#include "core/math/limiter.hpp"
#include "discretization/grids/blocks/plic.hpp"
#include "discretization/physics/two_phase/mixture.hpp"
#include "discretization/physics/two_phase/neighbourhood.hpp"

namespace eddyline::blocks {

/// Of a leaf, across one axis.
constexpr int faces_across(int dimension) { return LeafShape{dimension}.faces() / dimension; }

/// The place of a face in an array of the faces across its axis, from that in an array of all.
constexpr Offset among_its_axis(Offset position, int dimension) {
  return position / LeafShape{dimension}.faces() * faces_across(dimension) + position % faces_across(dimension);
}

template <int D>
HOST_DEVICE VectorView<Real, D> after_first(FieldView<Real> field) {
  return FieldView<Real>{field.data + field.stride, field.stride, D};
}

/// A row is a face. It takes the liquid in the slab of the upwind cell that reaches it within the step. That slab's
/// mass carries the velocity at its own middle, so that a cell which it nearly empties keeps a bounded one.
template <int D, int Axis>
struct SweepFaces {
  static constexpr std::string_view name = "sweep_faces";
  static constexpr Family family = Family::spmv;
  static constexpr int lanes = faces_across(D);  ///< The CPU takes a leaf at a time.
  LeavesView<D> leaves;
  WideView<D> wide;
  Mixture mixture;
  Real dt;
  View<const Real> f;
  FieldView<Real> carried;
  FieldView<Real> crossing;

  static Cost cost_per_row() { return {.bytes = (2 * D + 3) * sizeof(Real), .flops = 12 * D + 10}; }

  HOST_DEVICE void operator()(Index row) const {
    const WideLeaf<D> leaf = wide.leaf(static_cast<unsigned>(row) / faces_across(D));
    const int face = static_cast<unsigned>(row) % faces_across(D);
    cross<Index>(leaf, face, [&](int component, int shift) {
      return carried.component(component)[leaf.at(cell_above(face) + along(Axis, shift))];
    });
  }

  /// Along x, the nine faces of a line are three packs, which read a copy of its cells with two more at each end.
  HOST_INLINE void operator()(Rows<lanes> rows) const {
    using Four = Pack<Real, 4>;
    const WideLeaf<D> leaf = wide.leaf(static_cast<Index>(rows.first / lanes));
    if constexpr (Axis == 0) {
      constexpr int lines = LeafShape{D}.side_cells();
      Real copies[lines][D + 1][4 + leaf_width + 4];
      for (int line = 0; line < lines; ++line) {
        UNROLL for (int x = -4; x < leaf_width + 4; x += 4) {
          const Index at = leaf.at({x, line % leaf_width, line / leaf_width});
          UNROLL for (int i = 0; i <= D; ++i) Four::load(carried.component(i).data + at).store(&copies[line][i][4 + x]);
        }
      }
      for (int line = 0; line < lines; ++line) {
        for (const int x : {0, 4, 5}) {
          cross<Rows<4>>(leaf, line * (leaf_width + 1) + x,
                         [&](int component, int shift) { return Four::load(&copies[line][component][4 + x + shift]); });
        }
      }
    } else {
      for (int face = 0; face < lanes; face += 4) {
        Index at[4];
        UNROLL for (int k = 0; k < 4; ++k) at[k] = leaf.at(cell_above(face) + along(Axis, k - 2));
        cross<Rows<4>>(leaf, face, [&](int component, int shift) {
          return Four::load(carried.component(component).data + at[shift + 2]);
        });
      }
    }
  }

  HOST_DEVICE static Coordinates cell_above(unsigned face) {
    constexpr unsigned along_x = Axis == 0 ? leaf_width + 1 : leaf_width;
    constexpr unsigned along_y = Axis == 1 ? leaf_width + 1 : leaf_width;
    return as<Index>(Vec<unsigned, 3>{face % along_x, face / along_x % along_y, face / (along_x * along_y)});
  }

  /// `value(component, shift)` is of the cells that lie that far along the axis from those above the faces.
  template <class Row, class Value>
  HOST_DEVICE void cross(const WideLeaf<D>& leaf, int face, const Value& value) const {
    using Number = Lanes<Real, Row>;
    const Number flux =
        f[in_lanes_of(Row{}, Offset{leaf.number} * LeafShape{D}.faces() + Axis * faces_across(D) + face)];
    const Number depth = flux * (dt * leaves.inverse_size[Axis] * leaves.records[leaf.number].fineness);
    const Number fraction = if_positive(flux, value(0, -1), value(0, 0));
    Vec<Number, D> velocity;
    Vec<Number, D> ahead;
    Vec<Number, D> slope;
    UNROLL for (int i = 0; i < D; ++i) {
      const Number below = value(i + 1, -1);
      const Number above = value(i + 1, 0);
      velocity[i] = if_positive(flux, below, above);
      ahead[i] = if_positive(flux, above, below) - velocity[i];
      slope[i] = limited_slope(velocity[i] - if_positive(flux, value(i + 1, -2), value(i + 1, 1)), ahead[i]);
    }

    Number share = fmax(fraction, Number(0));
    if (const Number mixed = share * (1 - share); any_positive(mixed)) {
      if constexpr (std::is_integral_v<Row>) {
        share = share_of_slab(leaf, face, fraction, depth);
      } else {
        for (int lane = 0; lane < 4; ++lane) {
          if (mixed.lanes[lane] > 0)
            share.lanes[lane] = share_of_slab(leaf, face + lane, fraction.lanes[lane], depth.lanes[lane]);
        }
      }
      const Number central = central_share(if_positive(flux, value(0, -2), value(0, 1)), fraction,
                                           if_positive(flux, value(0, 0), value(0, -1)));
      slope += if_positive(mixed, central, Number(0)) * (ahead - slope);
    }
    const Number density = mixture.density(share);
    const Number mass_left = fmax(Number(0), 1 - fabs(depth) * density / mixture.density(fraction));

    const auto position = in_lanes_of(Row{}, Offset{leaf.number} * faces_across(D) + face);
    crossing.component(0).store(position, flux * share);
    after_first<D>(crossing).store(position, (flux * density) * (velocity + (0.5 * mass_left) * slope));
  }

  /// The gas behind a mixed cell slips, and makes the limiter see an extremum where the liquid has none. So the slope
  /// moves to that of a central flux, as far as the cell behind is lighter and the one ahead is as heavy. In a
  /// cell with under a third of that one's mass it fades out, which bounds the velocity of what the cell keeps.
  template <class Number>
  HOST_DEVICE Number central_share(const Number& behind, const Number& own, const Number& ahead) const {
    const Number rho = mixture.density(own);
    const Number rho_ahead = mixture.density(ahead);
    const Number lack = if_positive(behind - no_fluid, fmax(rho - mixture.density(behind), Number(0)), Number(0));
    return lack * fmin(fmin(3.0 * rho, rho_ahead), rho_ahead * rho_ahead / rho) / (rho * rho_ahead);
  }

  HOST_DEVICE Real share_of_slab(const WideLeaf<D>& leaf, int face, Real fraction, Real depth) const {
    const Coordinates donor = cell_above(face) - along(Axis, depth > 0 ? 1 : 0);
    return fraction_in_slab(Neighbourhood<D>(leaf, donor, carried.component(0)).normal(), fraction, Axis, depth);
  }
};

/// A face of an inflow or an outflow.
struct OpenFace {
  Offset position;  ///< Among the faces of all axes.
  Real outward;
  Real area;     ///< The whole face's.
  Index number;  ///< Among the boundaries' faces.
};

/// What enters is given; through an outflow it is at rest. It sums the liquid that leaves in a unit of time.
template <int D>
struct SweepOpenFaces {
  static constexpr std::string_view name = "sweep_open_faces";
  static constexpr Family family = Family::dot;
  using Result = Totals<1>;
  View<const OpenFace> faces;
  View<const Real> given_fraction;
  VectorView<const Real, D> given_velocity;
  Mixture mixture;
  View<const Real> f;
  FieldView<Real> crossing;

  static Cost cost_per_row() { return {.bytes = sizeof(OpenFace) + (2 * D + 3) * sizeof(Real), .flops = D + 6}; }

  HOST_DEVICE void operator()(Index row, Result& totals) const {
    const OpenFace face = faces[row];
    const Offset at = among_its_axis(face.position, D);
    const Real flux = f[face.position];
    if (face.outward * flux < 0) {
      crossing.component(0).store(at, flux * given_fraction[row]);
      after_first<D>(crossing).store(at, (flux * mixture.density(given_fraction[row])) * given_velocity[face.number]);
    }
    totals.add(0, face.outward * face.area * crossing.data[at]);
  }
};

/// A sweep alone is not free of divergence. What it lacks is made up with the phase that was the larger at the start
/// of the step, at the velocity of that time, and those terms cancel over the sweeps.
template <int D, int Axis>
struct SweepCells {
  static constexpr std::string_view name = "sweep_cells";
  static constexpr Family family = Family::spmv;
  LeavesView<D> leaves;
  Mixture mixture;
  Real dt;
  View<const Real> f;
  FieldView<Real> crossing;
  View<const Real> first_fraction;
  VectorView<const Real, D> first_u;
  FieldView<Real> carried;

  static Cost cost_per_row() { return {.bytes = (3 * (D + 1) + (D + 2) * 1.125) * sizeof(Real), .flops = 8 * D + 16}; }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    using Number = Lanes<Real, Row>;
    const auto cell = leaves.cell(row);
    const Offset first =
        Offset{cell.leaf} * faces_across(D) + cell.shape().face_at(cell.place, 2 * Axis) - Axis * faces_across(D);
    const auto lower = in_lanes_of(row, first);
    const auto upper = in_lanes_of(row, first + cell.shape().stride(Axis));
    const Real span = dt * leaves.inverse_size_of(cell, 2 * Axis);
    const Number fraction = carried.component(0)[row];
    const auto u = after_first<D>(carried)[row];
    const Number expansion = span * (f[cell.face(2 * Axis + 1)] - f[cell.face(2 * Axis)]);
    const Number liquid_lost = span * (crossing.component(0)[upper] - crossing.component(0)[lower]);
    const auto momentum_lost = span * (after_first<D>(crossing)[upper] - after_first<D>(crossing)[lower]);
    const Number was_liquid = if_positive(first_fraction[row] - 0.5, Number(1), Number(0));

    const Number next = fraction + (was_liquid * expansion - liquid_lost);
    const auto momentum =
        mixture.density(fraction) * u - momentum_lost + (mixture.density(was_liquid) * expansion) * first_u[row];
    carried.component(0).store(row, next);
    after_first<D>(carried).store(row, (1 / mixture.density(next)) * momentum);
  }
};

/// Within 0 and 1, and without the specks that round-off and the pressure solve's residual leave.
HOST_DEVICE Real settled(Real fraction) {
  constexpr Real speck = 1e-7;
  return fraction < no_fluid ? fraction : fraction < speck ? 0 : fraction > 1 - speck ? 1 : fraction;
}

/// Sums the volume that the sweeps and `settled` add, and V a (1 - a).
template <int D>
struct LiquidBalance {
  static constexpr std::string_view name = "liquid_balance";
  static constexpr Family family = Family::dot;
  using Result = Totals<2>;
  LeavesView<D> leaves;
  View<const Real> shares;  ///< Of `CutLiquid`.
  View<const Real> before;
  View<const Real> after;

  static Cost cost_per_row() { return {.bytes = 2 * sizeof(Real), .flops = 6}; }

  HOST_DEVICE void operator()(Index row, Result& totals) const {
    const Real fraction = settled(after[row]);
    const Real change = fraction - before[row];
    if (change == 0 && !is_mixed(fraction)) return;
    const Real volume = leaves.volume_of(leaves.cell(row)) * (shares ? shares[row] : 1);
    totals.add(0, volume * change);
    totals.add(1, volume * fraction * (1 - fraction));
  }
};

/// Takes `excess` a (1 - a) from each settled fraction, and hands that back.
struct SettleLiquid {
  static constexpr std::string_view name = "settle_liquid";
  static constexpr Family family = Family::axpy;
  Real excess;
  View<Real> carried;
  View<Real> fraction;

  static Cost cost_per_row() { return {.bytes = 3 * sizeof(Real), .flops = 4}; }

  HOST_DEVICE void operator()(Index row) const {
    Real a = settled(carried[row]);
    if (a > 0) a -= excess * a * (1 - a);
    carried.store(row, a);
    fraction.store(row, a);
  }
};

/// A row is a line of a leaf along x. It gets a bit for each cell with both phases, or with liquid beside one of gas.
template <int D>
struct MarkInterface {
  static constexpr std::string_view name = "mark_interface";
  static constexpr Family family = Family::spmv;
  static constexpr Real speck = 1e-3;
  WideView<D> wide;
  View<const Real> fraction;
  View<std::uint8_t> marks;

  static Cost cost_per_row() { return {.bytes = leaf_width * sizeof(Real) + 1}; }

  HOST_DEVICE void operator()(Index turn) const {
    constexpr LeafShape shape{D};
    const WideLeaf<D> leaf = wide.leaf(static_cast<unsigned>(turn) / shape.side_cells());
    const int line = static_cast<unsigned>(turn) % shape.side_cells();
    unsigned bits = 0;
    for (int x = 0; x < leaf_width; ++x) {
      const Coordinates place = shape.place_of(line * leaf_width + x);
      const Real own = fraction[leaf.at(place)];
      bool is_marked = speck < own && own < 1 - speck;
      if (own >= 1 - speck) {
        UNROLL for (int side = 0; side < 2 * D; ++side) is_marked |=
            fabs(fraction[leaf.at(place + direction_of(side))]) <= speck;
      }
      bits |= (is_marked ? 1U : 0U) << x;
    }
    marks.store(leaf.number * shape.side_cells() + line, static_cast<std::uint8_t>(bits));
  }
};

}  // namespace eddyline::blocks
