#include "meshes/forest/block_grid.hpp"

#include <map>

#include "core/log.hpp"
#include "core/parallel/exchange.hpp"
#include "core/parallel/threaded_lists.hpp"
#include "meshes/forest/block_nodes.hpp"
#include "meshes/forest/leaf_work.hpp"
#include "meshes/forest/refinement.hpp"

namespace eddyline {
namespace {

/// Gaps are refined by this many levels at most, and only those that are then resolved.
constexpr int most_gap_levels = 5;
/// Refining for passages may double the cells, or bring them up to this many.
constexpr double cells_for_passages = 1 << 21;
/// Slits that the flow can bypass are worth a shorter time step only on a small grid.
constexpr double cells_for_slits = 1 << 17;

double cells_of(const Box& box, const std::vector<Leaf>& leaves, const Communicator& communicator) {
  return communicator.sum(static_cast<double>(leaves.size())) * std::pow(leaf_width, box.dimension);
}

/// What is found in the leaves that lie inside solids.
struct LeftOut {
  std::vector<Real> volumes;  ///< Of each solid, on all ranks.
  std::vector<Gap> gaps;
};

bool has_solid_corners(const BlockFrame& frame, std::span<const NamedSolid> solids) {
  for (int k = 0; k < 1 << frame.dimension(); ++k) {
    const auto holds = [&](const NamedSolid& solid) {
      return probe_inside(frame, leaf_width * corner_of({}, k), *solid.shape) != no_index;
    };
    if (std::ranges::none_of(solids, holds)) return false;
  }
  return true;
}

LeftOut leave_out_solid(const Box& box, std::span<const NamedSolid> solids, const Communicator& communicator,
                        std::vector<Leaf>& leaves) {
  LeftOut left_out{std::vector<Real>(solids.size())};
  if (solids.empty()) return left_out;
  struct Finding {
    Index solid = no_index;  ///< That takes the leaf.
    std::vector<Gap> gaps;
  };
  const std::vector<Finding> findings = work_on(leaves, communicator, [&](Index /*number*/, const Leaf& leaf) {
    Finding found;
    const BlockFrame frame(box, leaf);
    if (!has_solid_corners(frame, solids)) return found;
    const BlockNodes nodes(frame, solids);
    if (!nodes.is_solid()) return found;
    find_gaps(box, leaf, solids, nodes, found.gaps);
    found.solid = nodes.owner(leaf_width / 2 * rim_of(box.dimension));
    return found;
  });
  std::vector<Leaf> kept;
  for (std::size_t k = 0; k < leaves.size(); ++k) {
    if (findings[k].solid == no_index) {
      kept.push_back(leaves[k]);
      continue;
    }
    left_out.gaps.insert(left_out.gaps.end(), findings[k].gaps.begin(), findings[k].gaps.end());
    const Vec3 size = BlockFrame(box, leaves[k]).cell_size();
    left_out.volumes[findings[k].solid] += size[0] * size[1] * size[2] * std::pow(leaf_width, box.dimension);
  }
  communicator.sum(left_out.volumes);
  leaves = std::move(kept);
  return left_out;
}

void assign_walls(const decltype(BlockGrid::wall_at)& wall_at, const BlockFrame& frame, LeafCut& cut) {
  const Coordinates cells = cube_of(leaf_width, frame.dimension());
  for_each_site(cells, [&](const Coordinates& cell) {
    const Index i = number_of_site(cell, cells);
    if (cut.solid[i] == no_index || fluid_share(cut, i, frame.cell_size(), frame.dimension()) == 0) return;
    cut.solid[i] =
        wall_at(cut.solid[i], {frame.point(cell), frame.point(cell, 1)}, frame.point(cell, 0.5) + cut.wall_point[i]);
  });
}

/// The position of a leaf among the rank's in an earlier grid, if it had the same coarser ones beside it there.
Index position_in(const BlockGrid& earlier, const Forest& forest, Index leaf) {
  const Index cell = earlier.forest.find_cell(forest.cell_centre(leaf * forest.cells_per_leaf()));
  const Index same = cell / forest.cells_per_leaf();
  if (cell == no_index || earlier.forest.leaves()[same] != forest.leaves()[leaf]) return no_index;
  for (int side = 0; side < 2 * forest.dimension(); ++side) {
    if ((earlier.forest.leaves_across(same, side).kind == Neighbour::Kind::coarser) !=
        (forest.leaves_across(leaf, side).kind == Neighbour::Kind::coarser))
      return no_index;
  }
  return earlier.part.position_of(earlier.part.numbers[same]);
}

/// The nodes of those leaves that lie beside a finer one, by their numbers in the forest.
class CoarserNodes {
 public:
  /// Beside those of the rank's leaves that are yet to be cut. Collective.
  CoarserNodes(const BlockGrid& grid, std::span<const Index> known_cuts, const Communicator& communicator) {
    const Forest& forest = grid.forest;
    for (Index k = 0; k < grid.part.leaf_count(); ++k) {
      for (int side = 0; side < 2 * forest.dimension() && known_cuts[k] == no_index; ++side) {
        const Forest::Across& beyond = forest.leaves_across(grid.part.leaves[k], side);
        if (beyond.kind == Neighbour::Kind::coarser) leaves_.push_back(beyond.cells[0]);
      }
    }
    sort_and_drop_repeats(leaves_);
    const auto blocks =
        tabulate(static_cast<Index>(leaves_.size()), [&](Index k) { return forest.leaves()[leaves_[k]]; });
    nodes_ = work_on(blocks, communicator, [&](Index /*number*/, const Leaf& leaf) {
      return std::optional<BlockNodes>(std::in_place, BlockFrame(forest.box(), leaf), grid.solids);
    });
  }

  const BlockNodes& operator[](Index leaf) const { return *nodes_[count_below(leaves_, leaf)]; }

 private:
  std::vector<Index> leaves_;
  std::vector<std::optional<BlockNodes>> nodes_;
};

/// With an `earlier` grid, it takes over what cuts it can, and the walls, and seeks no gaps.
void cut_own_leaves(const BlockGrid* earlier, const Communicator& communicator, BlockGrid& grid) {
  grid.cuts.resize(grid.part.leaves.size());
  if (grid.solids.empty()) return;
  const Forest& forest = grid.forest;
  const Box& box = forest.box();
  const std::vector<Index> known_cuts = tabulate(grid.part.leaf_count(), [&](Index k) {
    return earlier != nullptr ? position_in(*earlier, forest, grid.part.leaves[k]) : no_index;
  });
  const CoarserNodes coarser(grid, known_cuts, communicator);
  const auto cut_one = [&](Index k, const Leaf& leaf) {
    std::vector<Gap> gaps;
    if (k != no_index && known_cuts[k] != no_index) {
      grid.cuts[k] = earlier->cuts[known_cuts[k]];
      return gaps;
    }
    const BlockFrame frame(box, leaf);
    const BlockNodes nodes(frame, grid.solids);
    std::optional<LeafCut> cut = cut_leaf(frame, grid.solids, nodes);
    if (earlier == nullptr) find_gaps(box, leaf, grid.solids, nodes, gaps);
    if (k == no_index) return gaps;
    for (int side = 0; side < 2 * box.dimension; ++side) {
      const Forest::Across& beyond = forest.leaves_across(grid.part.leaves[k], side);
      if (beyond.kind == Neighbour::Kind::coarser)
        close_leaks(box, leaf, side, grid.solids, nodes, coarser[beyond.cells[0]], cut);
    }
    if (cut && earlier != nullptr && earlier->wall_at) assign_walls(earlier->wall_at, frame, *cut);
    grid.cuts[k] = std::move(cut);
    return gaps;
  };
  for (const std::vector<Gap>& gaps : work_on(grid.own_leaves(), communicator, cut_one))
    grid.gaps.insert(grid.gaps.end(), gaps.begin(), gaps.end());
}

/// The grid of those leaves that hold fluid. It has no boundaries yet.
BlockGrid cut_grid(const Box& box, const std::vector<NamedSolid>& solids, std::vector<Leaf> leaves,
                   const Communicator& communicator, const CellBudget& budget, std::vector<Real>& left_out_volumes) {
  LeftOut left_out = leave_out_solid(box, solids, communicator, leaves);
  require_at_most(budget, cells_of(box, leaves, communicator), communicator);
  BlockGrid grid{share_out(box, std::move(leaves), communicator), solids};
  grid.gaps = std::move(left_out.gaps);
  cut_own_leaves(nullptr, communicator, grid);
  left_out_volumes = std::move(left_out.volumes);
  return grid;
}

/// A child of each leaf that has to be split for a passage, and the same for a passage or a slit.
std::array<std::vector<Leaf>, 2> children_for_gaps(const BlockGrid& grid, int levels_left) {
  const auto may_be_split = [&](const Gap& gap) {
    const auto objects = [&](Index solid) { return solid != no_index && !grid.solids[solid].refines_gaps; };
    return gap.cells < least_gap_cells && std::ldexp(gap.cells, levels_left) >= least_gap_cells &&
           gap.leaf.level < deepest_level(grid.forest.box()) && std::ranges::none_of(gap.solids, objects);
  };
  // The gaps of a leaf follow each other, and the first stands for all.
  const auto worst_from = [&](Index first) {
    GapKind worst = GapKind::contact;
    const Leaf& leaf = grid.gaps[first].leaf;
    if (first > 0 && grid.gaps[first - 1].leaf == leaf) return worst;
    for (const Gap& gap : std::span(grid.gaps).subspan(first)) {
      if (gap.leaf != leaf || worst == GapKind::passage) break;
      if (may_be_split(gap)) worst = std::max(worst, kind_of(gap, grid.forest.box(), grid.solids));
    }
    return worst;
  };
  const std::vector<GapKind> kinds = tabulate(static_cast<Index>(grid.gaps.size()), worst_from, 8);
  std::array<std::vector<Leaf>, 2> children;
  for (std::size_t k = 0; k < kinds.size(); ++k) {
    const Leaf child{grid.gaps[k].leaf.level + 1, 2 * grid.gaps[k].leaf.position};
    if (kinds[k] == GapKind::passage) children[0].push_back(child);
    if (kinds[k] >= GapKind::slit) children[1].push_back(child);
  }
  return children;
}

/// Splits the leaves with gaps once, if the box then has at most so many cells. Returns whether it did.
bool split_for_gaps(const BlockGrid& grid, int levels_left, const std::array<double, 2>& most_cells,
                    const Communicator& communicator, std::vector<Leaf>& leaves) {
  const Box& box = grid.forest.box();
  std::array<std::vector<Leaf>, 2> children = children_for_gaps(grid, levels_left);
  for (const int kind : {1, 0}) {
    if (!communicator.any(!children[kind].empty()) || cells_of(box, leaves, communicator) >= most_cells[kind]) continue;
    children[kind].insert(children[kind].end(), leaves.begin(), leaves.end());
    std::vector<Leaf> finer = leaves_around(box, children[kind], communicator);
    if (cells_of(box, finer, communicator) > most_cells[kind]) continue;
    leaves = std::move(finer);
    return true;
  }
  return false;
}

/// The refinements that choose the same blocks of a box that is not graded. The grading must outlive them.
std::vector<Refinement> without_grading(std::vector<Refinement> refinements, const Box& box, const Grading& grading) {
  Box even_box = box;
  even_box.grading = {1, 1, 1};
  const Grading even(even_box);
  const auto moved = [](Vec3 x, const Grading& from, const Grading& to) {
    for (int axis = 0; axis < 3; ++axis) {
      if (from.is_graded(axis) || to.is_graded(axis)) x[axis] = to.coordinate(axis, 0, from.place_of(axis, 0, x[axis]));
    }
    return x;
  };
  for (Refinement& refinement : refinements) {
    if (auto* bounds = std::get_if<Bounds>(&refinement.region))
      *bounds = {moved(bounds->lower, grading, even), moved(bounds->upper, grading, even)};
    if (auto* holds = std::get_if<Refinement::Condition>(&refinement.region))
      *holds = [moved, even, &grading, given = *holds](const Vec3& x) { return given(moved(x, even, grading)); };
  }
  return refinements;
}

}  // namespace

BlockGrid make_block_grid(const Box& box, const std::vector<NamedSolid>& solids,
                          const std::vector<Refinement>& refinements, const Communicator& communicator,
                          const CellBudget& budget) {
  require_whole_leaves(box);
  if (box.is_graded() && !solids.empty())
    throw InputError(solids.front().place, "a solid cannot cut graded blocks", "refine around it instead of grading");
  const Grading grading(box);
  std::vector<Leaf> leaves =
      refined_leaves(box, solids, without_grading(refinements, box, grading), communicator, budget);
  std::vector<Real> left_out;
  BlockGrid grid = cut_grid(box, solids, leaves, communicator, budget, left_out);
  const double cells = cells_of(box, leaves, communicator);
  const std::array most_cells{std::min(std::max(2 * cells, cells_for_passages), budget.cells()),
                              std::min(cells_for_slits, budget.cells())};
  int levels = 0;
  for (; levels < most_gap_levels && split_for_gaps(grid, most_gap_levels - levels, most_cells, communicator, leaves);
       ++levels)
    grid = cut_grid(box, solids, leaves, communicator, budget, left_out);
  if (grid.part.total_leaves == 0) {
    throw InputError(solids[std::ranges::max_element(left_out) - left_out.begin()].place,
                     "no fluid is left: the box lies wholly inside solids",
                     "a formula is negative inside its solid; check a file's units, 'scale' and 'fluid'");
  }
  if (levels > 0 && communicator.is_root())
    log::info("Narrow gaps are refined by {} level{}", levels, levels > 1 ? "s" : "");

  grid.boundary_at = [](int side, const Vec3& /*centre*/) { return side; };
  for (int side = 0; side < 2 * box.dimension; ++side) {
    grid.boundary_names.push_back(fmt::format("{}{}", "xyz"[axis_of(side)], is_upper(side) ? "max" : "min"));
  }
  for (const NamedSolid& solid : grid.solids) grid.boundary_names.push_back(solid.name);
  report_solids(grid, left_out, communicator);
  return grid;
}

BlockGrid with_leaves(const BlockGrid& grid, std::vector<Leaf> leaves, const Communicator& communicator) {
  const Box& box = grid.forest.box();
  leave_out_solid(box, grid.solids, communicator, leaves);
  require_at_most({}, cells_of(box, leaves, communicator), communicator);
  BlockGrid other{share_out(box, std::move(leaves), communicator),
                  grid.solids,
                  {},
                  grid.boundary_names,
                  grid.boundary_at,
                  grid.wall_at};
  cut_own_leaves(&grid, communicator, other);
  return other;
}

void reassign_walls(const decltype(BlockGrid::wall_at)& new_wall, BlockGrid& grid) {
  const auto assign = [&](Index k) {
    if (grid.cuts[k])
      assign_walls(new_wall, {grid.forest.box(), grid.forest.leaves()[grid.part.leaves[k]]}, *grid.cuts[k]);
  };
  parallel_for(grid.part.leaf_count(), assign, 4);
  grid.wall_at = [new_wall, before = std::move(grid.wall_at)](Index solid, const Bounds& cell, const Vec3& point) {
    return new_wall(before ? before(solid, cell, point) : solid, cell, point);
  };
}

}  // namespace eddyline
