/// A forest with its solids, split over the ranks.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/parallel/communicator.hpp"
#include "meshes/cell_budget.hpp"
#include "meshes/forest/forest_part.hpp"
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

  Index boundary_of_solid(Index solid) const { return 2 * forest.dimension() + solid; }
};

/// Refines, balances, leaves out the leaves inside solids, and cuts the others. It warns of solids that the grid does
/// not hold well. Collective; all ranks throw `InputError` if the box's cells are no multiples of 8, if there would be
/// more than the budget allows or 2^31 on a rank, or if no fluid is left.
BlockGrid make_block_grid(const Box& box, std::vector<NamedSolid> solids, const std::vector<Refinement>& refinements,
                          const Communicator& communicator, const CellBudget& budget = {});

/// The same box, solids and boundaries with other leaves, which fill the box. Collective.
BlockGrid with_leaves(const BlockGrid& grid, std::vector<Leaf> leaves, const Communicator& communicator);

/// Logs each solid's volume, and warns of open edges, thin parts and solids that the grid does not see. `left_out` is
/// each solid's volume in the leaves that do not exist. Collective; the root writes.
void report_solids(const BlockGrid& grid, std::span<const Real> left_out, const Communicator& communicator);

}  // namespace eddyline
