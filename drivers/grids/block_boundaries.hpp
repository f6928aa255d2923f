#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "core/parallel/collective.hpp"
#include "drivers/grids/boundary_entries.hpp"
#include "meshes/forest/block_grid.hpp"

namespace eddyline {

/// The cells of one of this rank's leaves, as the solids leave them. They are numbered within the leaf.
class OwnLeaf {
 public:
  /// `i` counts the rank's leaves.
  OwnLeaf(const BlockGrid& grid, Index i) : forest_(grid.forest), leaf_(grid.part.leaves[i]), cut_(grid.cuts[i]) {}

  int cell_count() const { return forest_.cells_per_leaf(); }
  Vec3 centre(int cell) const { return forest_.cell_centre(leaf_ * cell_count() + cell); }

  /// The open share of a side.
  Real aperture(int cell, int side) const {
    if (!cut_) return 1;
    const int step = stride(axis_of(side));
    const int extra_layers =
        (cell >> 3 * (axis_of(side) + 1)) + (is_upper(side) ? 1 : 0);  // Faces are 9 long on their axis.
    return cut_->apertures[axis_of(side)][cell + step * extra_layers];
  }

  /// Out of the cell.
  Vec3 open_area(int cell, int side) const {
    const Vec3 h = forest_.size_of(leaf_ * cell_count() + cell);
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
  static int stride(int axis) { return 1 << 3 * axis; }

  const Forest& forest_;
  Index leaf_;
  const std::optional<LeafCut>& cut_;
};

/// The sides and the solids of a block grid, which must outlive them. A solid has a face in each cell that it cuts.
class BlockBoundaries final : public GridBoundaries {
 public:
  /// Splits off the parts that the case uses.
  BlockBoundaries(const Case& definition, BlockGrid& grid, const Communicator& communicator);

  int dimension() const override { return grid_.forest.dimension(); }
  const std::vector<std::string>& names() const override { return grid_.boundary_names; }
  bool is_periodic(Index boundary) const override {
    return boundary < 2 * dimension() && grid_.forest.box().periodic[axis_of(boundary)];
  }

  void for_open_faces(const std::function<void(const OpenFace&)>& visit) const override {
    for_faces_on_sides(visit);
    for_faces_on_solids(visit);
  }

  /// A wall that takes faces of a solid leaves inflows and outflows alone. An inflow or outflow takes those of solids
  /// only if it finds none on the sides.
  bool select(const BoundaryEntry& entry) override;

  /// Only checks: a forest is periodic from the start.
  void make_periodic(Index boundary, Index partner, Real /*tolerance*/) override {
    if (is_periodic(boundary) && partner == opposite(boundary)) return;
    throw InputError({}, fmt::format("'{}' and '{}' cannot be periodic", names()[boundary], names()[partner]),
                     "on blocks only opposite sides of the box can");
  }

 private:
  /// Whether a boundary has a table of its own that lets fluid through.
  bool is_opening(Index boundary) const;
  /// Logs whose faces a `where` has taken, given their numbers for each boundary.
  void report_selection(const BoundaryEntry& entry, std::span<const Real> on_sides,
                        std::span<const Real> on_solids) const;

  void for_faces_on_sides(const std::function<void(const OpenFace&)>& visit) const;
  /// A cut cell's wall closes the open parts of its sides.
  void for_faces_on_solids(const std::function<void(const OpenFace&)>& visit) const;

  const Case& definition_;
  BlockGrid& grid_;
  Communicator communicator_;
};

}  // namespace eddyline
