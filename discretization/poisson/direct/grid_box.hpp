/// Finds -M G of a grid as a `BoxSystem`. Every call is collective, and finds the same obstacle on all ranks.
#pragma once

#include <string>
#include <vector>

#include "discretization/grids/blocks/leaves/leaf_topology.hpp"
#include "kernels/direct/box_system.hpp"

namespace eddyline {

class MeshGeometry;
namespace blocks {
class BlockGeometry;
}

struct GridBox {
  std::string obstacle;  ///< Why there is no such system, to follow "needs". Empty if there is one.
  BoxSystem system;
  std::vector<float> norm_weights;  ///< Those of the grid's Krylov solver.
};

GridBox find_box(const blocks::BlockGeometry& geometry);

/// The mesh is a built-in box, which may have been refined.
GridBox find_box(MeshGeometry& geometry);

/// Whether the pressure is given, on each side of a box.
using OpenSides = std::array<bool, 6>;

/// Of leaves of one level that fill their box.
BoxSystem system_of_leaves(const blocks::LeafTopology& topology, const OpenSides& is_open);

}  // namespace eddyline
