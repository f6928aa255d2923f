/// The metrics of a graded grid: for each leaf, a short table along each axis.
#pragma once

#include <vector>

#include "meshes/forest/forest.hpp"

namespace eddyline::blocks {

class LeafTopology;

/// Face i lies below cell i. Behind a side of the box, the other cell is a mirror image. Between two levels it is a
/// ghost: as on a uniform grid, that lies 4/3 as far from the coarse cell as the fine ones do, and 2/3 as far from a
/// fine cell as the coarse one does.
template <class T>
struct LeafSpacing {
  T inverse_width[leaf_width];
  T inverse_distance[leaf_width + 1];  ///< Of the centres of a face's two cells.
  T bias[leaf_width + 1];              ///< The lower cell's weight in the interpolation, less one half.
  T distance[leaf_width + 1];
  T is_inner[leaf_width + 1];  ///< One between two cells of one level, or else zero.
  T width[leaf_width];
  T root[leaf_width];  ///< Of the width. Their product over the axes is the filter width.
};

/// Of one of the rank's leaves.
template <class T>
LeafSpacing<T> spacing_of(const LeafTopology& topology, Index leaf, int axis);

/// For each leaf, along each axis in turn.
template <class T>
std::vector<LeafSpacing<T>> spacings_of(const LeafTopology& topology);

}  // namespace eddyline::blocks
