/// Surface tension puts no net force on a closed surface. The errors of the curvature do, and would propel a drop.
/// This takes that force out again, with the least change: lambda . n in the potential, with one lambda for each
/// surface. Interfaces count as one surface if their leaves are the same, or are joined by a side that one reaches.
#pragma once

#include <array>
#include <vector>

#include "discretization/grids/blocks/block_geometry.hpp"
#include "discretization/physics/two_phase/net_tension_kernels.hpp"

namespace eddyline::blocks {

/// Every call is collective.
template <int D>
class NetTension {
 public:
  explicit NetTension(BlockGeometry& geometry);

  /// For each cell at an interface, sigma kappa and then the unit normal, which is zero at a solid.
  FieldView<Real> of_cells() { return of_cells_.view(); }

  /// The ghosts of the fraction must be set.
  void cancel(View<const Real> fraction, View<Real> weight, View<Real> weighted_potential);

 private:
  /// A side of a leaf, and a leaf beyond it. Leaves of all ranks are numbered in turn.
  struct Joint {
    int side;
    GlobalIndex leaf;
  };

  void find_joints();
  /// Sets `sums_` from the slices, and returns the leaves that have an interface.
  std::vector<Index> sum_leaves();
  /// Turns the sums of those leaves into those of their surfaces, and returns the leaf that holds them for each leaf.
  std::vector<Index> sum_surfaces(const std::vector<Index>& listed, std::vector<TensionSums<D>>& sums) const;
  void join_ranks(const std::vector<Index>& roots, const std::vector<unsigned>& touched,
                  std::vector<TensionSums<D>>& sums) const;
  Vec<Real, D> lambda_for(const TensionSums<D>& surface) const;

  BlockGeometry& geometry_;
  GlobalIndex first_leaf_;
  Ragged<Joint> joints_;
  std::vector<unsigned> box_sides_;  ///< Of each leaf, a bit for each side that lies in a side of the box.
  /// The same for the sides of the box along which a drop feels a force: open ones, or of several contact angles.
  unsigned uneven_sides_ = 0;
  Field<Real> of_cells_;
  Array<std::uint8_t> slice_marks_;
  Array<TensionSums<D>> slices_;
  Array<Index> listed_;
  Array<TensionSums<D>> leaves_;      ///< Of those.
  std::vector<TensionSums<D>> sums_;  ///< Of all leaves. They are zero between the calls.
  Array<LeafCorrection<D>> corrections_;
};

extern template class NetTension<2>;
extern template class NetTension<3>;

}  // namespace eddyline::blocks
