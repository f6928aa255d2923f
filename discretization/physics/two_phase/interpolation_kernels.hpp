/// Gamma for a mixture. Each half of a cell has its own normal velocity, u + s or u - s, and a face takes the mean of
/// the two halves beside it by mass.
///
/// Without s, a cell that takes the mean acceleration of its faces would hand back less than they had, and a wave would
/// lose that in every step.
#pragma once

#include "discretization/grids/blocks/leaves/joined_sides.hpp"
#include "discretization/physics/two_phase/force_kernels.hpp"

namespace eddyline::blocks {

/// Stores density u, and then density s. Along each axis, s is half the slope of that axis's component. It weighs its
/// two sides by mass, so that a liquid takes no slope from the gas, and leaves out those to a solid or another level.
template <int D>
struct HalveCells {
  static constexpr std::string_view name = "halve_cells";
  static constexpr Family family = Family::spmv;
  Placing<D> placing;
  CoefficientView<Real> apertures;
  View<const Real> coefficients;  ///< Of `FaceMixture`.
  View<const Real> density;
  VectorView<const Real, D> u;
  VectorView<Real, D> momentum;
  VectorView<Real, D> slope;

  Cost cost_per_row() const {
    return {.bytes = (3 * D + 1 + faces_per_cell<D>)*sizeof(Real) + apertures.bytes_per_cell, .flops = 16 * D};
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    using Number = Lanes<Real, Row>;
    const auto cell = placing.leaves.cell(row);
    const unsigned joined = placing.sites.data[cell.leaf].joined;
    const Number rho = density[row];
    const auto own = u[row];
    const auto open = apertures.around(cell);
    Vec<Number, D> s;
    UNROLL for (int i = 0; i < D; ++i) {
      Number rise = 0;
      Number total = 0;
      UNROLL for (int side = 2 * i; side < 2 * i + 2; ++side) {
        const Number weight =
            is_joined<Number>(joined, cell, side) * (open[side] - 0.5 * rho * coefficients[cell.face(side)]);
        rise += outward(side) * weight * (u.component(i)[cell.beside(side)] - own[i]);
        total += weight;
      }
      s[i] = (0.5 * rho * open[2 * i] * open[2 * i + 1]) * rise / fmax(total, Number(0.5));
    }
    momentum.store(row, rho * own);
    slope.store(row, s);
  }
};

/// f = a Gamma u + b f, from those.
template <int D>
struct JoinHalves {
  static constexpr std::string_view name = "interpolation";
  static constexpr Family family = Family::spmv;
  Placing<D> placing;
  View<const Real> coefficients;
  Real a;
  VectorView<const Real, D> momentum;
  VectorView<const Real, D> slope;
  Real b;
  View<Real> f;

  Cost cost_per_row() const {
    return {.bytes = (2 * D + (b == 0 ? 2 : 3) * faces_per_cell<D>)*sizeof(Real), .flops = 8 * D};
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    using Number = Lanes<Real, Row>;
    const auto cell = placing.leaves.cell(row);
    const unsigned joined = placing.sites.data[cell.leaf].joined;
    Vec<Number, 2 * D> fluxes{};
    UNROLL for (int side = 0; side < 2 * D; ++side) {
      if (!cell.writes_face(side)) continue;
      const View<const Real> m = momentum.component(axis_of(side));
      const View<const Real> s = slope.component(axis_of(side));
      const Number twice = m[row] + m[cell.beside(side)] +
                           (outward(side) * is_joined<Number>(joined, cell, side)) * (s[row] - s[cell.beside(side)]);
      fluxes[side] = (0.5 * a) * coefficients[cell.face(side)] * twice;
      if (b != 0) fluxes[side] += b * f[cell.face(side)];
    }
    UNROLL for (int side = 0; side < 2 * D; ++side) {
      if (cell.writes_face(side)) f.store(cell.face(side), fluxes[side]);
    }
  }
};

}  // namespace eddyline::blocks
