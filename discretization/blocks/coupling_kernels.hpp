/// Gamma, G, M and Gc on leaves. A flux is along its axis, and per unit of the whole face's area.
#pragma once

#include "discretization/blocks/leaves/leaf_view.hpp"
#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline::blocks {

/// f = a aperture (u_P + u_N) / 2 + b f
template <int D>
struct MapToFaces {
  static constexpr std::string_view name = "map_to_faces";
  static constexpr Family family = Family::spmv;
  LeavesView<D> leaves;
  CoefficientView<Real> apertures;
  Real a;
  VectorView<const Real, D> u;
  Real b;
  View<Real> f;

  Cost cost_per_row() const {
    return {.bytes = (D + faces_per_cell<D> * (b == 0 ? 1 : 2)) * sizeof(Real) + apertures.bytes_per_cell,
            .flops = 4 * D};
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    const auto cell = leaves.cell(row);
    const auto own = u[row];
    auto flux = apertures.around(cell);
    UNROLL for (int side = 0; side < 2 * D; ++side) {
      if (!cell.writes_face(side)) continue;
      flux[side] *= (0.5 * a) * (own[axis_of(side)] + u.component(axis_of(side))[cell.beside(side)]);
      if (b != 0) flux[side] += b * f[cell.face(side)];
    }
    store_faces(cell, flux, f);
  }
};

/// f -= a aperture (p_N - p_P) / distance
template <int D>
struct SubtractFaceGradient {
  static constexpr std::string_view name = "face_gradient";
  static constexpr Family family = Family::spmv;
  LeavesView<D> leaves;
  CoefficientView<Real> apertures;
  Real a;
  View<const Real> p;
  View<Real> f;

  Cost cost_per_row() const {
    return {.bytes = (1 + 2 * faces_per_cell<D>)*sizeof(Real) + apertures.bytes_per_cell, .flops = 4 * D};
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    const auto cell = leaves.cell(row);
    const auto own = p[row];
    auto flux = apertures.around(cell);
    UNROLL for (int side = 0; side < 2 * D; ++side) {
      if (!cell.writes_face(side)) continue;
      const Real factor = a * outward(side) * leaves.inverse_size_of(cell, side);
      flux[side] = f[cell.face(side)] - factor * flux[side] * (p[cell.beside(side)] - own);
    }
    store_faces(cell, flux, f);
  }
};

/// deficit = -M f. It sums (M f)^2 / V, and the squared norm of the flow through the cells.
template <int D>
struct Divergence {
  static constexpr std::string_view name = "divergence";
  static constexpr Family family = Family::spmv;
  using Result = Totals<2>;
  LeavesView<D> leaves;
  NormWeights weights;
  View<const Real> f;
  View<Real> deficit;

  Cost cost_per_row() const {
    return {.bytes = (1 + faces_per_cell<D>)*sizeof(Real) + weights.bytes(), .flops = 6 * D + 7};
  }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    const auto cell = leaves.cell(row);
    Lanes<Real, Row> net = 0;
    Lanes<Real, Row> gross = 0;
    UNROLL for (int side = 0; side < 2 * D; side += 2) {
      const auto lower = f[cell.face(side)];
      const auto upper = f[cell.face(side + 1)];
      net += leaves.inverse_size_of(cell, side) * (upper - lower);
      gross += leaves.inverse_size_of(cell, side) * (fabs(upper) + fabs(lower));
    }
    const Real volume = leaves.volume_of(cell);
    totals.add(0, volume * square(net));
    totals.add(1, weights.squared(row, (0.5 * volume) * gross));
    deficit.store(row, -volume * net);
  }
};

/// The mean of the two faces' aperture (x_N - x_P) / distance, along each axis.
template <int D, class Cell, class Apertures>
HOST_DEVICE auto gradient_at(const LeavesView<D>& leaves, const Cell& cell, const Apertures& open, View<const Real> x) {
  auto own = x[cell.row];
  Vec<decltype(own), D> gradient;
  UNROLL for (int side = 0; side < 2 * D; side += 2) {
    const auto rise = open[side] * (own - x[cell.beside(side)]) + open[side + 1] * (x[cell.beside(side + 1)] - own);
    gradient[axis_of(side)] = (0.5 * leaves.inverse_size_of(cell, side)) * rise;
  }
  return gradient;
}

template <int D>
struct CellGradient {
  static constexpr std::string_view name = "cell_gradient";
  static constexpr Family family = Family::spmv;
  LeavesView<D> leaves;
  CoefficientView<Real> apertures;
  View<const Real> p;
  VectorView<Real, D> gradient;

  Cost cost_per_row() const { return {.bytes = (1 + D) * sizeof(Real) + apertures.bytes_per_cell, .flops = 6 * D}; }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    const auto cell = leaves.cell(row);
    gradient.store(row, gradient_at(leaves, cell, apertures.around(cell), p));
  }
};

}  // namespace eddyline::blocks
