#pragma once

#include "discretization/grids/blocks/fraction_kernels.hpp"
#include "discretization/grids/blocks/plic_cut.hpp"
#include "discretization/physics/two_phase/redistribution_kernels.hpp"
#include "discretization/physics/two_phase/sweep_kernels.hpp"

namespace eddyline::blocks {

/// Turns the fractions of whole cells that lie in a region into those of their fluid, and stores them twice. It finds
/// how many rows from the end the first one is that is not a number.
template <int D>
struct FillLiquid {
  static constexpr std::string_view name = "fill_liquid";
  static constexpr Family family = Family::dot;
  using Result = Totals<0, 1>;
  CellsAtCuts<D> cells;
  BoxCorners corners;
  View<Real> fraction;
  View<Real> carried;

  static Cost cost_per_row() { return {.bytes = 3 * sizeof(Real), .flops = 5}; }

  HOST_DEVICE void operator()(Index row, Result& totals) const {
    const Real share = cells.shares ? cells.shares[row] : 1;
    Real a = fraction[row];
    if (is_mixed(a) && is_mixed(share)) a = of_fluid(row, share, a);
    a = share > 0 ? settled(a) : 2 * no_fluid;
    fraction.store(row, a);
    carried.store(row, a);
    if (std::isnan(a)) totals.raise(0, corners.boxes.count - row);
  }

  HOST_DEVICE Real of_fluid(Index row, Real share, Real of_whole_cell) const {
    const Vec3 rise = rise_of(corners[row]);
    const Real length = std::sqrt(dot(rise, rise));
    if (!(length > 0 && std::isfinite(length))) return of_whole_cell;
    Vec<Real, D> normal{};
    UNROLL for (int axis = 0; axis < D; ++axis) normal[axis] = rise[axis] / length;
    return CutPlicPlane<D>(normal, cells.apertures.around(cells.leaves.cell(row)), share)
        .fraction_at(PlicPlane<D>(normal).offset_for(of_whole_cell));
  }
};

}  // namespace eddyline::blocks
