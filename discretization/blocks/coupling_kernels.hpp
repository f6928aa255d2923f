/// Gamma, G, M and Gc on leaves. A flux is along its axis, and per unit of the whole face's area.
#pragma once

#include "discretization/blocks/leaves/leaf_view.hpp"
#include "discretization/incompressible/cell_correction.hpp"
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
    Vec<Lanes<Real, Row>, 2 * D> flux;
    UNROLL for (int side = 0; side < 2 * D; ++side) flux[side] = u.component(axis_of(side))[cell.beside(side)];
    const auto open = apertures.around(cell);
    UNROLL for (int side = 0; side < 2 * D; ++side) flux[side] =
        (0.5 * a) * open[side] * (own[axis_of(side)] + flux[side]);
    if (b != 0) flux += b * cell.faces_of(f);
    store_faces(cell, flux, f);
  }
};

/// result = f - a aperture (p_N - p_P) / distance, and deficit = -M result. It sums its square over V, and the squared
/// norm of the flow through the cells.
template <int D>
struct SubtractFaceGradient {
  static constexpr std::string_view name = "face_gradient";
  static constexpr Family family = Family::spmv;
  using Result = Totals<2>;
  LeavesView<D> leaves;
  CoefficientView<Real> apertures;
  NormWeights weights;
  Real a;
  View<const Real> p;
  View<const Real> f;
  View<Real> result;   ///< May be left out.
  View<Real> deficit;  ///< Likewise.

  Cost cost_per_row() const {
    return {.bytes = ((result ? 2 : 1) * faces_per_cell<D> + (deficit ? 2 : 1)) * sizeof(Real) +
                     apertures.bytes_per_cell + weights.bytes(),
            .flops = 14 * D + 7};
  }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    const auto cell = leaves.cell(row);
    const auto own = p[row];
    auto flux = cell.faces_of(f);
    const auto others = cell.around(p);
    const auto open = apertures.around(cell);
    Lanes<Real, Row> net = 0;
    Lanes<Real, Row> gross = 0;
    UNROLL for (int side = 0; side < 2 * D; ++side) {
      const Real inverse_size = leaves.inverse_size_of(cell, side);
      flux[side] -= (a * outward(side) * inverse_size) * open[side] * (others[side] - own);
      net += (outward(side) * inverse_size) * flux[side];
      gross += inverse_size * fabs(flux[side]);
    }
    const Real volume = leaves.volume_of(cell);
    totals.add(0, volume * square(net));
    totals.add(1, weights.squared(row, (0.5 * volume) * gross));
    if (deficit) deficit.store(row, -volume * net);
    if (result) store_faces(cell, flux, result);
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

/// A `CellCorrection` with its Gc q. It sums V |u|^2 / 2, in which a cut cell has the mass of a whole one.
template <int D>
struct CorrectCells {
  static constexpr std::string_view name = "correct_cells";
  static constexpr Family family = Family::spmv;
  using Result = Totals<1>;
  LeavesView<D> leaves;
  CoefficientView<Real> apertures;
  CellCorrection correction;

  Cost cost_per_row() const {
    const Cost cost = correction.cost_per_row();
    return {.bytes = cost.bytes + apertures.bytes_per_cell, .flops = cost.flops + 6 * D};
  }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    const auto cell = leaves.cell(row);
    const Real volume = leaves.volume_of(cell);
    totals.add(0, volume * correction.apply(row, gradient_at(leaves, cell, apertures.around(cell), correction.q)));
  }
};

}  // namespace eddyline::blocks
