#pragma once

#include <optional>

#include "meshes/forest/block_grid.hpp"

namespace eddyline {

/// The cells of one of this rank's leaves, as the solids leave them. They are numbered within the leaf.
class OwnLeaf {
 public:
  /// `i` counts the rank's leaves.
  OwnLeaf(const BlockGrid& grid, Index i) : forest_(grid.forest), leaf_(grid.part.leaves[i]), cut_(grid.cuts[i]) {}

  int cell_count() const { return forest_.cells_per_leaf(); }
  Vec3 centre(int cell) const { return forest_.cell_centre(leaf_ * cell_count() + cell); }

  /// Whether that side of the cell lies on the leaf's.
  static bool is_at_side(int cell, int side) {
    return cell / stride(axis_of(side)) % leaf_width == (is_upper(side) ? leaf_width - 1 : 0);
  }

  /// The open share of a side.
  Real aperture(int cell, int side) const {
    if (!cut_) return 1;
    const int step = stride(axis_of(side));
    const int extra_layers = cell / (step * leaf_width) + (is_upper(side) ? 1 : 0);  // Faces are 9 long on their axis.
    return cut_->apertures[axis_of(side)][cell + step * extra_layers];
  }

  /// Out of the cell.
  Vec3 open_area(int cell, int side) const {
    const Vec3 h = forest_.cell_size(forest_.leaves()[leaf_].level);
    Vec3 area{};
    area[axis_of(side)] = (is_upper(side) ? 1 : -1) * aperture(cell, side) * h[0] * h[1] * h[2] / h[axis_of(side)];
    return area;
  }

  bool has_fluid(int cell) const {
    for (int side = 0; side < 2 * forest_.dimension(); ++side) {
      if (aperture(cell, side) > 0) return true;
    }
    return false;
  }

 private:
  static int stride(int axis) { return axis == 0 ? 1 : leaf_width * stride(axis - 1); }

  const Forest& forest_;
  Index leaf_;
  const std::optional<LeafCut>& cut_;
};

}  // namespace eddyline
