#include "discretization/blocks/wall_links.hpp"

namespace eddyline::blocks {

WallLinks::WallLinks(FlowGeometry& geometry, Real viscosity) {
  const LeafTopology& topology = geometry.topology();
  const int cells = topology.shape().cells();
  std::vector<Index> blocks(topology.leaf_count(), no_index);
  std::vector<Index> ghosts;
  std::vector<Real> rates;
  for (std::size_t link = 0; const WallLink& wall : geometry.cuts().walls) {
    const Index leaf = wall.row / cells;
    if (blocks[leaf] == no_index) {
      blocks[leaf] = static_cast<Index>(std::ssize(ghosts) / cells);
      for (int i = 0; i < cells; ++i) ghosts.push_back(leaf * cells + i);
      rates.resize(ghosts.size(), 0);
    }
    const Offset at = Offset{blocks[leaf]} * cells + wall.row % cells;
    ghosts[at] = geometry.wall_ghost(link++);
    rates[at] = viscosity * wall.conductance / (2 * topology.cell_volume(topology.leaf(leaf).level));
  }
  if (ghosts.empty()) return;
  blocks_ = {geometry.stencil().device(), blocks};
  ghosts_ = {geometry.stencil().device(), ghosts};
  rates_ = {geometry.stencil().device(), rates};
  bytes_per_cell_ = static_cast<float>(ghosts_.bytes() + rates_.bytes()) / static_cast<float>(topology.rows().owned());
}

}  // namespace eddyline::blocks
