#include "discretization/grids/blocks/wide_faces.hpp"

#include "core/parallel/threaded_lists.hpp"
#include "discretization/grids/blocks/block_cells.hpp"

namespace eddyline::blocks {

std::vector<WideFaceMasks> find_wide_faces(const BlockCells& cells) {
  const LeafTopology& topology = cells.topology();
  const HostShape shape = topology.shape();
  const auto is_whole = [&](Index row) -> char {
    return !cells.grid().cuts[shape.leaf_of(row)] && !cells.cuts().apertures.is_stored(shape.leaf_of(row)) ? 1 : 0;
  };
  const auto is_whole_at = topology.with_ghosts(is_whole);
  return tabulate(topology.leaf_count(), [&](Index leaf) {
    WideFaceMasks masks{};
    if (is_whole(topology.row_at(leaf, {})) == 0) return masks;
    const auto goes_on = [&](int side) {
      const Adjacent others = topology.adjacent(topology.row_at(leaf, shape.place_on(side, 0)), side);
      return others.kind == Kind::same && is_whole_at(others.ids[0]) != 0;
    };
    for (int lower = 0; lower < shape.sides(); lower += 2) {
      if (topology.forest().grading().is_graded(axis_of(lower))) continue;
      // Bit k is the face below the cell k.
      const unsigned faces = 0b001111100U | (goes_on(lower) ? 0b11U : 0) | (goes_on(lower + 1) ? 0b110000000U : 0);
      masks.of_side[lower] = static_cast<std::uint8_t>(faces);
      masks.of_side[lower + 1] = static_cast<std::uint8_t>(faces >> 1U);
    }
    return masks;
  });
}

}  // namespace eddyline::blocks
