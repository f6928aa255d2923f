/// The liquid in cells that a solid cuts, whose fraction is that of their fluid. Every call that is not `const` is
/// collective.
#pragma once

#include "discretization/grids/blocks/block_geometry.hpp"
#include "discretization/physics/two_phase/redistribution_kernels.hpp"

namespace eddyline::blocks {

template <int D>
class CutLiquid {
 public:
  explicit CutLiquid(BlockGeometry& geometry);

  /// The fluid's share of each cell, with the ghosts of the seven-point stencil. Left out without solids.
  View<const Real> shares() const { return shares_.view(); }

  CellsAtCuts<D> cells() const {
    return {geometry_.stencil().template view<D>(), geometry_.apertures(), rows_.view(), shares()};
  }
  /// Of a kernel over those.
  Range rows() const { return {0, static_cast<Index>(rows_.size())}; }

  /// The fraction of a whole cell, from that of its fluid, for a plane with the normal of `PlicPlane`.
  Real of_whole_cell(const Vec3& normal, Index row, Real fraction) const;

  /// `fraction` has changed from `before` as that of whole cells. This keeps the volumes that they gained, but for what
  /// finds no room nearby.
  void redistribute(View<const Real> before, View<Real> fraction);

 private:
  BlockGeometry& geometry_;
  Array<Real> shares_;
  Array<Index> rows_;
  Array<Real> rest_;
  Field<Real> weights_;
  Field<Real> portions_;
};

extern template class CutLiquid<2>;
extern template class CutLiquid<3>;

}  // namespace eddyline::blocks
