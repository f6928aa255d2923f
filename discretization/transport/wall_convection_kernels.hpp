/// The kernels of `WallConvection`.
#pragma once

#include "core/device/kernel.hpp"
#include "discretization/fields/vectors.hpp"
#include "discretization/grids/blocks/leaves/joined_sides.hpp"

namespace eddyline::blocks {

struct alignas(16) LeafLinks {
  static constexpr unsigned gives = 1U << 6;
  static constexpr unsigned receives = 1U << 7;  ///< It or a neighbour gives.
  unsigned flags = 0;                            ///< Bit s says that a leaf of its level lies behind side s.
  Vec<float, 3> weights{};                       ///< Of the links in the plane across each axis.
};

/// What the corner links of a cell B give to each neighbour A. With outward fluxes F, and C across the other axes:
///
///     gift_A = -sum weight (F_C - F_A) (u_C - u_B) / 24 V - |F_A| damping L / 16 V
///
/// The second term is the filter's fourth difference. Deferred links lag, and so grow slowly beyond a Peclet number of
/// 150 over their weight. By von Neumann's analysis, 0.3 of that weight then makes up for it. Below a
/// Peclet number of 2 viscosity rules, and the links are off.
template <class T, int D>
struct LinkCorners {
  static constexpr std::string_view name = "corner_links";
  static constexpr Family family = Family::spmv;
  LeavesView<D> leaves;
  CoefficientView<Real> apertures;
  View<const LeafLinks> links;
  float busy_share;  ///< Of the leaves.
  T viscosity;
  T fastest;  ///< Where convection is faster than four times this rate, the links fade.
  VectorView<const T, D> u;
  View<const T> f;
  FieldView<float> gifts;  ///< A vector for each side.

  Cost cost_per_row() const {
    return {.bytes = busy_share * ((D + faces_per_cell<D>)*sizeof(T) + 2 * D * D * sizeof(float)),
            .flops = busy_share * 20.0 * D * D};
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    using Number = Lanes<T, Row>;
    const auto cell = leaves.cell(row);
    const LeafLinks leaf = links[cell.leaf];
    if ((leaf.flags & LeafLinks::gives) == 0) return;
    const auto own = u[row];
    const auto open = apertures.around(cell);
    Vec<Number, 2 * D> F;
    Vec<Number, 2 * D> counts;
    Vec<Vec<Number, D>, D> differences{};
    Vec<Vec<Number, D>, D> carried{};
    Vec<Number, D> along_flow{};
    Number throughflow = least_divisor<T>;
    T diffusion = 0;
    UNROLL for (int side = 0; side < 2 * D; ++side) {
      F[side] = T(outward(side) * leaves.inverse_size_of(cell, side)) * f[cell.face(side)];
      counts[side] = if_positive(as<T>(open[side]), is_joined<Number>(leaf.flags, cell, side), Number(0));
      const auto change = counts[side] * (u[cell.beside(side)] - own);
      differences[axis_of(side)] += change;
      carried[axis_of(side)] += F[side] * change;
      along_flow += fabs(F[side]) * change;
      throughflow += fabs(F[side]);
      diffusion += viscosity / (2 * D) * T(square(leaves.inverse_size_of(cell, side)));
    }
    const Number peclet = throughflow / (T(2) * diffusion + T(1e-12) * throughflow);
    const Number fade = fmin(fmax(T(0.25) * (peclet - T(2)), Number(0)), Number(1)) * fastest /
                        fmax(Number(fastest), T(0.125) * throughflow);
    const T heaviest = fmax(fmax(leaf.weights[0], leaf.weights[1]), leaf.weights[2]);
    const Number damping = T(0.3) * fmax(Number(0), heaviest - T(150) / fmax(peclet, Number(1)));
    const auto filtered = (T(-2.0 / 16) * damping / throughflow) * along_flow;
    UNROLL for (int side = 0; side < 2 * D; ++side) {
      auto sum = fabs(F[side]) * filtered;
      UNROLL for (int k = 1; k < D; ++k) {
        const int axis = (axis_of(side) + k) % D;
        sum += T(leaf.weights[3 - axis - axis_of(side)] / 24) * (F[side] * differences[axis] - carried[axis]);
      }
      UNROLL for (int i = 0; i < D; ++i) gifts.component(D * side + i)
          .store(row, as<float>(fade * counts[side] * sum[i]));
    }
  }
};

/// frozen += the neighbours' gifts to the cell, less its own to them.
template <int D>
struct AddCornerLinks {
  static constexpr std::string_view name = "add_corner_links";
  static constexpr Family family = Family::spmv;
  LeavesView<D> leaves;
  View<const LeafLinks> links;
  float busy_share;
  FieldView<const float> gifts;
  VectorView<float, D> frozen;

  Cost cost_per_row() const {
    return {.bytes = busy_share * 2 * D * (D + 1) * sizeof(float), .flops = busy_share * 6.0 * D * D};
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    const auto cell = leaves.cell(row);
    const LeafLinks leaf = links[cell.leaf];
    if ((leaf.flags & LeafLinks::receives) == 0) return;
    auto sum = frozen[row];
    UNROLL for (int side = 0; side < 2 * D; ++side) {
      const auto counts = is_joined<Lanes<float, Row>>(leaf.flags, cell, side);
      UNROLL for (int i = 0; i < D; ++i) {
        sum[i] += counts * gifts.component(D * (side ^ 1) + i)[cell.beside(side)] - gifts.component(D * side + i)[row];
      }
    }
    frozen.store(row, sum);
  }
};

/// A face between two cells at a wall, whose velocities should be as their distances d from it.
struct RatioFace {
  Offset flux;
  Index neighbour;
  float own;    ///< d_N / max(d_P, d_N)
  float other;  ///< d_P / max(d_P, d_N)
  float rate;   ///< Per unit of flux.
  float onset;  ///< The flux below which viscosity keeps the profile.
};

struct RatioCell {
  Index cell;
  Index wall;  ///< Among the boundaries' faces.
  Index first;
  Index end;  ///< Of its faces.
  Vec3 normal;
  Real volume;
};

/// With velocities along the wall and relative to it:
///
///     frozen -= sum rate max(0, |f| - onset) own (own u_P - other u_N)
template <class T>
struct PenaliseWallRatio {
  static constexpr std::string_view name = "wall_ratio";
  static constexpr Family family = Family::spmv;
  View<const RatioCell> cells;
  View<const RatioFace> faces;
  FieldView<const Real> given;
  Real fastest;
  FieldView<const T> u;
  View<const T> f;
  FieldView<float> frozen;
  FieldView<Real> forces;  ///< On the wall, for each of the boundaries' faces.

  static Cost cost_per_row() {
    return {.bytes = sizeof(RatioCell) + 3 * sizeof(RatioFace) + 5 * sizeof(Vec3), .flops = 80};
  }

  HOST_DEVICE void operator()(Index number) const {
    const RatioCell cell = cells[number];
    const Vec3 wall = load_vector(given, cell.wall);
    const Vec3 own = load_vector(u, cell.cell) - wall;
    Vec3 loss{};
    Real total = 0;
    for (Index k = cell.first; k < cell.end; ++k) {
      const RatioFace face = faces[k];
      const Real rate = face.rate * face.own * fmax(0.0, fabs(Real{f[face.flux]}) - face.onset);
      loss += rate * (face.own * own - face.other * (load_vector(u, face.neighbour) - wall));
      total += rate;
    }
    loss = (fastest / fmax(fastest, total)) * (loss - dot(loss, cell.normal) * cell.normal);
    store_vector(load_vector(frozen, cell.cell) - loss, cell.cell, frozen);
    store_vector(cell.volume * loss, cell.wall, forces);
  }
};

/// The sum of those forces, and their work on the fluid.
template <class T>
struct SumWallRatio {
  static constexpr std::string_view name = "wall_ratio_force";
  static constexpr Family family = Family::dot;
  using Result = Totals<4>;
  View<const Index> cells;
  FieldView<const T> u;
  FieldView<const Real> forces;

  static Cost cost_per_row() { return {.bytes = sizeof(Index) + 2 * sizeof(Vec3), .flops = 9}; }

  HOST_DEVICE void operator()(Index face, Result& totals) const {
    const Vec3 force = load_vector(forces, face);
    UNROLL for (int i = 0; i < 3; ++i) totals.add(i, force[i]);
    totals.add(3, dot(force, load_vector(u, cells[face])));
  }
};

}  // namespace eddyline::blocks
