#include "discretization/grids/blocks/wall_links.hpp"

namespace eddyline::blocks {

WallLinks::WallLinks(const BlockCells& block_cells, Index first_ghost) {
  const LeafTopology& topology = block_cells.topology();
  const int cells = topology.shape().cells();
  std::vector<Index> blocks(topology.leaf_count(), no_index);
  std::vector<Index> ghosts;
  std::vector<Real> rates;
  for (Index ghost = first_ghost; const WallLink& wall : block_cells.cuts().walls) {
    const Index leaf = wall.row / cells;
    if (blocks[leaf] == no_index) {
      blocks[leaf] = static_cast<Index>(std::ssize(ghosts) / cells);
      for (int i = 0; i < cells; ++i) ghosts.push_back(leaf * cells + i);
      rates.resize(ghosts.size(), 0);
    }
    const Offset at = Offset{blocks[leaf]} * cells + wall.row % cells;
    ghosts[at] = ghost++;
    rates[at] = wall.conductance / (2 * topology.cell_volume(topology.leaf(leaf).level));
  }
  if (ghosts.empty()) return;
  blocks_ = {block_cells.device(), blocks};
  ghosts_ = {block_cells.device(), ghosts};
  rates_ = {block_cells.device(), rates};
  bytes_per_cell_ = static_cast<float>(ghosts_.bytes() + rates_.bytes()) / static_cast<float>(topology.rows().owned());
}

}  // namespace eddyline::blocks
