#include "discretization/poisson/blocks/block_regions.hpp"

#include <algorithm>

namespace eddyline::blocks {
namespace {

/// Gives `label` to the cells that open faces join to `seed` within its leaf.
void flood(const FaceCoefficients& coefficients, Index seed, Index label, std::vector<Index>& labels) {
  const LeafShape shape = coefficients.shape();
  labels[seed] = label;
  for (std::vector<Index> front{seed}; !front.empty();) {
    const Index row = front.back();
    front.pop_back();
    for (int side = 0; side < shape.sides(); ++side) {
      const int axis = axis_of(side);
      if (shape.place_of(row)[axis] == shape.end_at(side) || coefficients.at(row, side) == 0) continue;
      const Index other = row + direction_of(side)[axis] * shape.stride(axis);
      if (std::exchange(labels[other], label) == no_index) front.push_back(other);
    }
  }
}

}  // namespace

/// The connected pieces of the leaves make a small matrix with the same regions.
SingularRegions find_singular_regions(const LeafTopology& topology, const BlockSystem& system,
                                      const FaceCoefficients& two_point) {
  const Communicator& communicator = topology.rows().communicator();
  if (!communicator.any(std::ranges::count(system.coefficients.values(), 0) > 0)) {
    bool is_fixed = false;
    topology.for_each_side_cell(Kind::outside, [&](Index row, int side) { is_fixed |= two_point.at(row, side) > 0; });
    return {.count = communicator.any(is_fixed) ? 0 : 1};
  }

  const int cells = topology.shape().cells();
  std::vector<Index> piece_of_row(topology.rows().owned(), no_index);
  Index pieces = 0;
  for (Index leaf = 0; leaf < topology.leaf_count(); ++leaf) {
    if (!system.coefficients.is_stored(leaf)) std::fill_n(piece_of_row.begin() + leaf * cells, cells, pieces++);
    for (Index row = leaf * cells; row < (leaf + 1) * cells; ++row) {
      if (piece_of_row[row] != no_index || std::ranges::max(two_point.around(row)) == 0) continue;
      flood(two_point, row, pieces++, piece_of_row);
    }
  }
  const CsrMatrix matrix = assemble(topology, two_point, {pieces, [&](Index row) { return piece_of_row[row]; }});
  const SingularRegions of_pieces = find_singular_regions(Distribution(communicator, pieces), matrix);

  SingularRegions regions{.count = of_pieces.count};
  for (const Index piece : piece_of_row) regions.of_row.push_back(piece == no_index ? -1 : of_pieces.of_row[piece]);
  return regions;
}

}  // namespace eddyline::blocks
