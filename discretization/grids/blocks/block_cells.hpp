#pragma once

#include "discretization/fields/cells.hpp"
#include "discretization/grids/blocks/cut_cells.hpp"
#include "meshes/forest/block_grid.hpp"

namespace eddyline::blocks {

/// The cells of a rank's leaves in turn, and what solids make of them. The grid must outlive them. Making them is
/// collective.
class BlockCells final : public Cells {
 public:
  /// `open` is as in `CutCells`, and `layers` as in `LeafTopology`.
  BlockCells(Device& device, const Communicator& communicator, const BlockGrid& grid,
             const std::vector<bool>& open = {}, int layers = 1);

  const BlockGrid& grid() const { return grid_; }
  const LeafTopology& topology() const { return topology_; }
  bool has_equal_sizes() const { return grid_.forest.finest_level() == 0 && !is_graded(); }
  const CutCells& cuts() const { return cuts_; }
  Vec3 centre_of(Index row) const { return grid_.forest.cell_centre(topology_.cell_of_row(row)); }
  bool is_graded() const { return grid_.forest.grading().is_graded(); }
  /// In 2D the third component is one.
  Vec3 size_of(Index row) const { return grid_.forest.size_of(topology_.cell_of_row(row)); }

  CellLabel label_of(Index row) const override;
  Real volume_of(Index row) const override;
  Real fluid_share(Index row) const override { return cuts_.fluid_share(row); }
  bool has_solids() const override { return !grid_.solids.empty(); }
  Real total_volume() const override { return total_volume_; }
  Real inverse_width() const override;
  std::vector<Step> locate(std::span<const Vec3> points) const override;
  Index row_of(GlobalIndex cell) const override;
  std::vector<Step> neighbours(Index row) const override;
  std::vector<Vec3> periods() const override;
  Lattices lattices() const override;
  /// The one whose first cell is that of `row`.
  Lattice lattice_from(Index row) const;

 private:
  bool is_fluid(const Vec3& point) const;

  const BlockGrid& grid_;
  LeafTopology topology_;
  CutCells cuts_;
  Real total_volume_ = 0;
};

}  // namespace eddyline::blocks
