/// The `Faces` of leaves, among which a link to a solid counts, and their buoyancy.
#pragma once

#include "discretization/blocks/momentum_kernels.hpp"
#include "discretization/les/face_kernels.hpp"

namespace eddyline::blocks {

template <int D>
struct LeafFaces {
  static constexpr int dimension = D;
  using Stored = float;
  LeavesView<D> leaves;
  CoefficientView<Real> apertures;
  CoefficientView<float> weights;
  WallView walls;  ///< For a viscosity of one.
  Real widest;     ///< The width of a cell on level 0.

  Cost cost(bool with_fluxes, double bytes, double flops_per_face) const {
    const double fluxes = with_fluxes ? faces_per_cell<D> * sizeof(Real) : 0;
    return {.bytes = fluxes + weights.bytes_per_cell + walls.bytes_per_cell + bytes, .flops = 2 * D * flops_per_face};
  }

  template <class Row, class Visit>
  HOST_DEVICE void for_each(Row row, View<const Real> f, const Visit& visit) const {
    using Number = Lanes<Real, Row>;
    const auto cell = leaves.cell(row);
    const auto flux = f ? cell.faces_of(f) : Vec<Number, 2 * D>{};
    const auto weight = as<Real>(weights.around(cell));
    UNROLL for (int side = 0; side < 2 * D; ++side) {
      const Real inverse_size = leaves.inverse_size_of(cell, side);
      visit(cell.beside(side), (outward(side) * inverse_size) * flux[side], square(inverse_size) * weight[side]);
    }
    if (const Index block = walls.block_of(cell.leaf); block != no_index) {
      visit(walls.ghost_at(cell.cell_in(block)), Number(0), walls.rates[cell.cell_in(block)]);
    }
  }
  template <class Row>
  HOST_DEVICE Real volume(Row row) const {
    return leaves.volume_of(leaves.cell(row));
  }
  template <class Row>
  HOST_DEVICE Real width(Row row) const {
    return widest * leaves.cell(row).record.coarseness;
  }
  template <class Row>
  HOST_DEVICE Vec<Lanes<Real, Row>, D> force_shares(Row row) const {
    const auto open = apertures.around(leaves.cell(row));
    Vec<Lanes<Real, Row>, D> shares;
    UNROLL for (int i = 0; i < D; ++i) shares[i] = 0.5 * (open[2 * i] + open[2 * i + 1]);
    return shares;
  }
};

/// On a face, aperture buoyancy ((x_P + x_N) / 2 - reference). A cell has the mean of its two along each axis.
template <int D>
struct FindBuoyancy {
  static constexpr std::string_view name = "buoyancy";
  static constexpr Family family = Family::spmv;
  LeavesView<D> leaves;
  CoefficientView<Real> apertures;
  Vec3 buoyancy;
  Real reference;
  View<const Real> x;
  View<Real> faces;
  VectorView<Real, D> cells;

  Cost cost_per_row() const {
    return {.bytes = (1 + D + faces_per_cell<D>)*sizeof(Real) + apertures.bytes_per_cell, .flops = 12 * D};
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    const auto cell = leaves.cell(row);
    const auto own = x[row];
    auto force = cell.around(x);
    const auto open = apertures.around(cell);
    UNROLL for (int side = 0; side < 2 * D; ++side) {
      force[side] = buoyancy[axis_of(side)] * open[side] * (0.5 * (own + force[side]) - reference);
    }
    UNROLL for (int i = 0; i < D; ++i) cells.component(i).store(row, 0.5 * (force[2 * i] + force[2 * i + 1]));
    store_faces(cell, force, faces);
  }
};

}  // namespace eddyline::blocks
