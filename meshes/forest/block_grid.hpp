/// A forest with its solids, split over the ranks. Several threads call its functions and its solids at once.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/parallel/communicator.hpp"
#include "meshes/cell_budget.hpp"
#include "meshes/forest/forest_part.hpp"
#include "meshes/forest/gaps.hpp"
#include "meshes/forest/leaf_cut.hpp"
#include "meshes/unstructured/geometry.hpp"

namespace eddyline {

/// A leaf is split until it has `level`, if it overlaps the region.
struct Refinement {
  /// It holds at the centre of one of the leaf's cells.
  using Condition = std::function<bool(const Vec3&)>;
  struct NearSolid {
    Index solid = 0;
    Real distance = 0;  ///< From its surface.
  };

  int level = 1;
  std::variant<Bounds, Condition, NearSolid> region;
  Place place;  ///< For warnings and errors.
};

struct BlockGrid : ForestShare {
  std::vector<NamedSolid> solids;
  std::vector<std::optional<LeafCut>> cuts;  ///< For each of this rank's leaves.

  /// The box's sides in their order, periodic or not; then the solids; then any that the caller adds.
  std::vector<std::string> boundary_names;
  /// The boundary of the face with this centre on a side of the box. At first it is the side itself.
  std::function<Index(int side, const Vec3& centre)> boundary_at;

  /// If set, the wall that a cut cell has in the place of its solid, from the cell's bounds and a point of its wall.
  std::function<Index(Index solid, const Bounds& cell, const Vec3& point)> wall_at;
  std::vector<Gap> gaps;  ///< Some of those at this rank's solids, the narrowest among them.

  /// Walls are numbered like the boundaries that follow the box's sides, so the first are the solids.
  Index boundary_of_solid(Index wall) const { return 2 * forest.dimension() + wall; }
  Index wall_count() const { return static_cast<Index>(boundary_names.size()) - boundary_of_solid(0); }
};

/// Refines, also where a gap is not resolved, balances, leaves out the leaves inside solids, and cuts the others. It
/// warns of solids that the grid does not hold well. Collective; all ranks throw `InputError` if the box's cells are no
/// multiples of 8, if there would be more than the budget allows or 2^31 on a rank, if no fluid is left, or if a
/// graded box has solids.
BlockGrid make_block_grid(const Box& box, const std::vector<NamedSolid>& solids,
                          const std::vector<Refinement>& refinements, const Communicator& communicator,
                          const CellBudget& budget = {});

/// The same box, solids and boundaries with other leaves, which fill the box. It lists no gaps. Collective.
BlockGrid with_leaves(const BlockGrid& grid, std::vector<Leaf> leaves, const Communicator& communicator);

/// Changes the walls of the cut cells, now and in the grids that `with_leaves` makes. It takes what `wall_at` takes,
/// but the present wall for the solid.
void reassign_walls(const decltype(BlockGrid::wall_at)& new_wall, BlockGrid& grid);

/// Logs the fewest cells across a gap for each wall that has one, and warns if they are too few. Collective.
void report_gaps(const BlockGrid& grid, const Communicator& communicator);

/// Logs each solid's volume, and warns of open edges, thin parts and solids that the grid does not see. `left_out` is
/// each solid's volume in the leaves that do not exist. Collective; the root writes.
void report_solids(const BlockGrid& grid, std::span<const Real> left_out, const Communicator& communicator);

}  // namespace eddyline
