#include "discretization/grids/blocks/wall_links.hpp"

#include <numeric>
#include "core/memory/staged_upload.hpp"
#include "discretization/fields/vectors.hpp"

namespace eddyline::blocks {
namespace {

std::vector<Opening> without_outflow_friction(const BlockCells& cells,
                                              const std::vector<BoundaryCondition>& conditions) {
  std::vector<Opening> openings = cells.cuts().openings;
  for (Opening& opening : openings) {
    if (conditions[cells.grid().boundary_of_solid(opening.solid)].is_open()) opening.conductance = 0;
  }
  return openings;
}

}  // namespace

template <class Link>
WallLinks::WallLinks(const BlockCells& block_cells, const std::vector<Link>& links, Index first_ghost) {
  const LeafTopology& topology = block_cells.topology();
  const int cells = topology.shape().cells();
  std::vector<Index> blocks(topology.leaf_count(), no_index);
  std::vector<Index> start;  // Of each block's links.
  for (Index link = 0; link < std::ssize(links); ++link) {
    Index& block = blocks[topology.shape().leaf_of(links[link].row)];
    if (block != no_index) continue;
    block = static_cast<Index>(start.size());
    start.push_back(link);
  }
  if (start.empty()) return;
  const auto count = static_cast<Index>(start.size());
  start.push_back(static_cast<Index>(links.size()));

  Device& device = block_cells.device();
  blocks_ = {device, blocks};
  ghosts_ = upload_blocks<Index>(device, count, cells, [&](Index block, Index* ghosts) {
    std::iota(ghosts, ghosts + cells, links[start[block]].row / cells * cells);
    for (Index link = start[block]; link < start[block + 1]; ++link)
      ghosts[links[link].row % cells] = first_ghost + link;
  });
  rates_ = upload_blocks<Real>(device, count, cells, [&](Index block, Real* rates) {
    std::fill_n(rates, cells, 0);
    const Real volume = block_cells.volume_of(links[start[block]].row);
    for (Index link = start[block]; link < start[block + 1]; ++link)
      rates[links[link].row % cells] = links[link].conductance / (2 * volume);
  });
  bytes_per_cell_ = static_cast<float>(ghosts_.bytes() + rates_.bytes()) / static_cast<float>(topology.rows().owned());
}

template WallLinks::WallLinks(const BlockCells&, const std::vector<WallLink>&, Index);

OpeningFaces::OpeningFaces(const BlockCells& block_cells, const std::vector<BoundaryCondition>& conditions,
                           Index first_ghost)
    : openings_(without_outflow_friction(block_cells, conditions)),
      first_flux_(Offset{block_cells.topology().leaf_count()} * block_cells.topology().shape().faces()),
      links_(block_cells, openings_, first_ghost) {
  if (openings_.empty()) return;
  const LeafTopology& topology = block_cells.topology();
  const int cells = topology.shape().cells();
  std::vector<Vec3> areas;
  std::vector<Real> gradient_coefficients;
  std::vector<Real> offsets;
  for (Index leaf = no_index; const Opening& opening : openings_) {
    if (std::exchange(leaf, opening.row / cells) != opening.row / cells) {
      areas.resize(areas.size() + cells);
      gradient_coefficients.resize(areas.size());
      offsets.resize(areas.size());
    }
    const Offset at = positions_.emplace_back(std::ssize(areas) - cells + opening.row % cells);
    const Real area =
        opening.area * topology.cell_size(topology.leaf(leaf).level)[0] / block_cells.volume_of(opening.row);
    areas[at] = area * opening.normal;
    gradient_coefficients[at] = area / (2 * opening.distance);
    offsets[at] = 2 * dot(opening.point, opening.normal) / area;
  }
  areas_ = {block_cells.device(), std::ssize(areas), block_cells.dimension()};
  upload_vectors(areas, areas_);
  gradient_coefficients_ = {block_cells.device(), gradient_coefficients};
  offsets_ = {block_cells.device(), offsets};
  // A kernel reads about three numbers of each.
  bytes_per_cell_ = static_cast<float>(3 * offsets_.bytes()) / static_cast<float>(block_cells.count());
}

OpeningView OpeningFaces::view() const {
  return {links_.view(), areas_.view(), gradient_coefficients_.view(), offsets_.view(), first_flux_, bytes_per_cell_};
}

}  // namespace eddyline::blocks
