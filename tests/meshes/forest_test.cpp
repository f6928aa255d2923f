#include <set>

#include "core/math/random.hpp"
#include "meshes/forest/morton_curve.hpp"
#include "meshes/unstructured/geometry.hpp"
#include "tests/meshes/block_samples.hpp"

namespace eddyline {
namespace {

using Kind = Neighbour::Kind;
using testing::HasSubstr;

/// Boxes of 1, 2 and 3 leaves along periodic and other axes, refined in a corner and about random points, and with
/// gaps.
std::vector<Forest> sample_forests(bool with_gaps) {
  std::vector<Forest> forests;
  for (int seed = 0; seed < 8; ++seed) {
    Box box{.dimension = 2 + seed % 2, .lower = {-1, 0.5, 2}, .upper = {2, 1.5, 2.7}};
    Vec3 point{};
    for (int axis = 0; axis < 3; ++axis) {
      box.cells[axis] = leaf_width * (1 + (seed / 2 + axis) % 3);
      box.periodic[axis] = seed < 6 && seed / 2 != axis + 1;
      point[axis] = std::lerp(box.lower[axis], box.upper[axis], (random_number(seed, axis) + 1) / 2);
    }
    const Vec3 little{0.01, 0.01, 0.01};
    const std::vector<Refinement> refinements{{3, Bounds{box.lower, box.lower + little}},
                                              {2, Bounds{point, point + little}}};
    std::vector<Leaf> leaves = serial_grid(box, {}, refinements).forest.leaves();
    if (with_gaps)
      std::erase_if(leaves,
                    [&](const Leaf& leaf) { return random_number(leaf.level, morton_key(leaf.position)) > 0.6; });
    std::ranges::reverse(leaves);
    forests.emplace_back(box, leaves);
  }
  return forests;
}

/// A little beyond a block or cell, through periodic sides.
Vec3 beyond(const Box& box, Vec3 centre, const Vec3& size, const Coordinates& direction) {
  for (int axis = 0; axis < box.dimension; ++axis) {
    centre[axis] += 0.501 * direction[axis] * size[axis];
    const Real period = box.upper[axis] - box.lower[axis];
    if (box.periodic[axis]) centre[axis] -= period * std::floor((centre[axis] - box.lower[axis]) / period);
  }
  return centre;
}

int level_at(const Forest& forest, const Vec3& point) {
  return forest.leaves()[forest.find_cell(point) / forest.cells_per_leaf()].level;
}

TEST(Forest, LeavesTileTheBoxInMortonOrder) {
  for (const Forest& forest : sample_forests(false)) {
    Real share = 0;
    std::vector<MortonKey> keys;
    for (const Leaf& leaf : forest.leaves()) {
      share += std::ldexp(1, -forest.dimension() * leaf.level);
      keys.push_back(morton_key((1 << (forest.finest_level() - leaf.level)) * leaf.position));
    }
    const Coordinates roots = block_counts(forest.box(), 0);
    EXPECT_EQ(share, roots[0] * roots[1] * roots[2]);
    EXPECT_TRUE(std::ranges::is_sorted(keys));
    for (Index cell = 0; cell < forest.cell_count(); ++cell)
      ASSERT_EQ(forest.find_cell(forest.cell_centre(cell)), cell);
  }
}

TEST(Forest, MortonKeysInterleaveAllBits) {
  for (int bit = 0; bit < 3 * morton_bits; ++bit) {
    Coordinates position{};
    position[bit % 3] = 1 << bit / 3;
    EXPECT_EQ(morton_key(position), MortonKey{1} << bit);
    EXPECT_TRUE(are_equal(morton_position(MortonKey{1} << bit), position));
  }
}

TEST(Forest, HasTheCellsOfTheUnstructuredBox) {
  for (const int dimension : {2, 3}) {
    const Box box{.dimension = dimension, .lower = {-1, 0.1, 2}, .upper = {2, 1.4, 2.7}, .cells = {24, 8, 16}};
    const Forest forest = serial_grid(box, {}).forest;
    const Mesh mesh = make_box(box);
    ASSERT_EQ(forest.cell_count(), mesh.cell_count());
    EXPECT_EQ(serial_grid(box, {}).boundary_names, mesh.boundary_names);
    for (Index cell = 0; cell < forest.cell_count(); ++cell) {
      const Index same = number_of_site(forest.cell_position(cell), {24, 8, 16});
      ASSERT_LT(norm(forest.cell_centre(cell) - mesh.cell_centre[same]), 1e-14);
      ASSERT_NEAR(volume_of(forest.cell_size(0)), mesh.cell_volume[same], 1e-15);
    }
    EXPECT_EQ(forest.find_cell(box.lower), 0);
    EXPECT_EQ(forest.find_cell((1 + 1e-15) * box.upper), forest.cell_count() - 1);
    EXPECT_EQ(forest.find_cell(1.001 * box.upper), no_index);
    EXPECT_EQ(forest.find_cell({std::nan(""), 1, 2.5}), no_index);
  }
}

TEST(Forest, NeighboursInAllDirectionsAreWithinOneLevel) {
  std::set<Kind> kinds;
  for (const Forest& forest : sample_forests(false)) {
    for (Index leaf = 0; leaf < forest.leaf_count(); ++leaf) {
      const int level = forest.leaves()[leaf].level;
      const BlockFrame frame(forest.box(), forest.leaves()[leaf]);
      for_each_site(cube_of(3, forest.dimension()), [&](const Coordinates& site) {
        const Coordinates direction = site - Coordinates{1, 1, forest.dimension() - 2};
        const Vec3 point = beyond(forest.box(), frame.point({4, 4, 4}), 8 * frame.cell_size(), direction);
        const Neighbour next = forest.neighbour(leaf, direction);
        kinds.insert(next.kind);
        ASSERT_EQ(next.kind == Kind::outside, forest.find_cell(point) == no_index);
        if (next.kind == Kind::outside) return;
        ASSERT_EQ(level_at(forest, point) - level, next.kind == Kind::same ? 0 : next.kind == Kind::finer ? 1 : -1);
        ASSERT_EQ(next.leaf, next.kind == Kind::finer ? no_index : forest.find_cell(point) / forest.cells_per_leaf());
        ASSERT_TRUE(next.kind != Kind::same || forest.neighbour(next.leaf, -1 * direction).leaf == leaf);
      });
    }
  }
  EXPECT_EQ(kinds.size(), 4);
}

TEST(Forest, CellsAcrossASideAreThoseFoundThereAndAreMutual) {
  std::set<Kind> kinds;
  for (const Forest& forest : sample_forests(true)) {
    for (Index cell = 0; cell < forest.cell_count(); cell += 3) {
      const Vec3 size = forest.cell_size(forest.leaves()[cell / forest.cells_per_leaf()].level);
      for (int side = 0; side < 2 * forest.dimension(); ++side) {
        const Forest::Across across = forest.across(cell, side);
        kinds.insert(across.kind);
        for (int k = 0; k < 1 << (forest.dimension() - 1); ++k) {
          Vec3 quarter = forest.cell_centre(cell);
          for (int axis = 0, bits = k; axis < forest.dimension(); ++axis) {
            if (axis != axis_of(side)) quarter[axis] += (std::exchange(bits, bits / 2) % 2 - 0.5) * size[axis] / 2;
          }
          const Index other = across.cells[across.kind == Kind::finer ? k : 0];
          ASSERT_EQ(other, forest.find_cell(beyond(forest.box(), quarter, size, direction_of(side))));
          ASSERT_EQ(other == no_index, across.kind == Kind::outside || across.kind == Kind::solid);
          ASSERT_TRUE(other == no_index || std::ranges::count(forest.across(other, opposite(side)).cells, cell) == 1);
        }
      }
    }
  }
  EXPECT_EQ(kinds.size(), 5);
}

/// Whether two blocks share a point, through periodic sides too.
bool touch(const Forest& forest, const Leaf& a, const Leaf& b) {
  const Coordinates period = block_counts(forest.box(), forest.finest_level());
  for (int axis = 0; axis < forest.dimension(); ++axis) {
    const auto start = [&](const Leaf& leaf, int step) {
      return (leaf.position[axis] + step) << (forest.finest_level() - leaf.level);
    };
    const Index shift = forest.box().periodic[axis] ? period[axis] : 0;
    const auto meets = [&](Index by) { return start(a, 0) <= start(b, 1) + by && start(b, 0) + by <= start(a, 1); };
    if (!meets(0) && !meets(shift) && !meets(-shift)) return false;
  }
  return true;
}

TEST(ForestOnRanks, SharesAreEqualRunsWithTheInnerLeavesFirstAndKnowAllThatTouchThem) {
  const Communicator world = Communicator::world();
  for (const Forest& whole : sample_forests(true)) {
    const bool is_giver = world.rank() == world.size() - 1;
    const ForestShare share = share_out(whole.box(), is_giver ? whole.leaves() : std::vector<Leaf>{}, world);
    const ForestPart& part = share.part;
    EXPECT_EQ(part.total_leaves, whole.leaf_count());
    EXPECT_NEAR(part.leaf_count(), whole.leaf_count() / static_cast<Real>(world.size()), 0.99);
    EXPECT_EQ(share.forest.finest_level(), whole.finest_level());

    std::vector<GlobalIndex> own;
    for (const Index leaf : part.leaves) own.push_back(part.numbers[leaf]);
    const std::vector<GlobalIndex> by_place = world.all_gather_lists(own).values;
    for (Index leaf = 0; leaf < share.forest.leaf_count(); ++leaf) {
      EXPECT_EQ(by_place.at(part.place_of_leaf[leaf]), part.numbers[leaf]);
      EXPECT_TRUE(are_equal(share.forest.leaves()[leaf].position, whole.leaves()[part.numbers[leaf]].position));
    }
    for (Index k = 0; k < part.leaf_count(); ++k) {
      EXPECT_EQ(part.position_of(own[k]), k);
      bool is_inner = true;
      for (int side = 0; side < 2 * whole.dimension(); ++side) {
        for (const Index other : whole.leaves_across(static_cast<Index>(own[k]), side).cells)
          is_inner &= other == no_index || part.is_own_number(other);
      }
      EXPECT_EQ(is_inner, k < part.inner_leaves);
      EXPECT_TRUE(k == 0 || k == part.inner_leaves || own[k - 1] < own[k]);
      for (Index other = 0; other < whole.leaf_count(); ++other) {
        EXPECT_TRUE(!touch(whole, whole.leaves()[own[k]], whole.leaves()[other]) ||
                    std::ranges::binary_search(part.numbers, other));
      }
    }
  }
}

TEST(ForestOnRanks, ARankKnowsLittleMoreThanItsOwnLeaves) {
  const Communicator world = Communicator::world();
  const BlockGrid grid = make_block_grid(unit_box(3, 256), {}, {}, world);
  EXPECT_LT(grid.forest.leaf_count(), 1.5 * grid.part.leaf_count());
}

TEST(Refinement, ABoxSplitsOnlyTheLeavesThatItOverlaps) {
  const Box box{.dimension = 2, .upper = {0.9, 0.9, 0}, .cells = {24, 24, 1}};
  EXPECT_EQ(serial_grid(box, {}, {{1, Bounds{{0.3, 0.3, 0}, {0.6, 0.6, 0}}}}).forest.leaf_count(), 8 + 4);
  EXPECT_EQ(serial_grid(box, {}, {{2, Bounds{{0.3, 0.3, 0}, {0.6, 0.6, 0}}}}).forest.leaf_count(), 8 * 4 + 16);
}

TEST(Refinement, AConditionHoldsAtNoCentreOfACoarserCell) {
  // The small disc lies between the coarse centres, in a leaf that only balancing splits.
  const Refinement::Condition condition = [](const Vec3& x) {
    return norm(x - Vec3{0.47, 0.47, 0}) < 0.025 || norm(x - Vec3{0.75, 0.25, 0}) < 0.03;
  };
  const Forest forest = serial_grid(unit_box(2, 16), {}, {{3, condition}}).forest;
  for (Index cell = 0; cell < forest.cell_count(); ++cell) {
    ASSERT_TRUE(!condition(forest.cell_centre(cell)) || level_at(forest, forest.cell_centre(cell)) == 3);
  }
  EXPECT_EQ(level_at(forest, {0.75, 0.25, 0}), 3);
  EXPECT_LT(level_at(forest, {0.1, 0.9, 0}), 2);
}

TEST(Refinement, ReachesTheDistanceFromASolidAndLittleFurther) {
  for (const int dimension : {2, 3}) {
    const Vec3 centre{0.47, 0.52, dimension == 3 ? 0.5 : 0};
    const int level = dimension == 3 ? 2 : 4;
    for (const NamedSolid& solid : {ball(centre, 0.2), stl_solid(sphere_facets(centre, 0.2), dimension)}) {
      const Forest forest =
          serial_grid(unit_box(dimension, 16), {solid}, {{level, Refinement::NearSolid{0, 0.06}}}).forest;
      for (const Leaf& leaf : forest.leaves()) {
        const auto gap = [&](const Leaf& block) {
          return std::sqrt(squared_distance(BlockFrame(forest.box(), block).bounds(), {centre, centre})) - 0.2;
        };
        const Leaf parent{level - 1, morton_position(morton_key(leaf.position) >> 3)};
        if (leaf.level == level) {
          EXPECT_LT(gap(parent), 0.06 + 2 * norm(forest.cell_size(level - 1) - Vec3{0, 0, 3.0 - dimension}));
        } else {
          EXPECT_GT(gap(leaf), 0.059);  // The triangles lie a little inside the sphere.
        }
      }
    }
  }
}

TEST(Refinement, TheDistanceFromASolidPassesPeriodicSides) {
  Box box = unit_box(2, 64);
  for (const bool periodic : {false, true}) {
    box.periodic[0] = periodic;
    const Forest forest = serial_grid(box, {ball({0.1, 0.5, 0}, 0.05)}, {{1, Refinement::NearSolid{0, 0.1}}}).forest;
    EXPECT_EQ(level_at(forest, {0.99, 0.5, 0}), periodic ? 1 : 0);
  }
}

TEST(Refinement, WarnsIfItRefinesNothing) {
  const auto log_for = [](const decltype(Refinement::region)& region) {
    return log_of([&] { serial_grid(unit_box(2, 16), {ball({5, 5, 0}, 1)}, {{1, region, {"case.toml", 12}}}); });
  };
  const std::string warning = "warning: case.toml:12: this refinement refines nothing";
  EXPECT_THAT(log_for(Bounds{{1, 0, 0}, {2, 1, 0}}), HasSubstr(warning));
  EXPECT_THAT(log_for([](const Vec3& x) { return x[0] < 0; }), HasSubstr(warning));
  EXPECT_THAT(log_for(Refinement::NearSolid{0, 0.1}), HasSubstr(warning));
  EXPECT_THAT(log_for(Bounds{{0, 0, 0}, {2, 1, 0}}), testing::Not(HasSubstr(warning)));
}

TEST(BlockGrid, RefusesWhatItCannotHold) {
  const auto refusal = [](const Box& box, int level = 0) {
    const std::vector<Refinement> all{{level, Bounds{box.lower, box.upper}, {"case.toml", 12}}};
    return refusal_of([&] { make_block_grid(box, {}, all, Communicator::serial(), {1e7}); });
  };
  EXPECT_EQ(refusal({.cells = {16, 21, 8}}),
            "error: along y, the box has 21 cells, but blocks need a multiple of 8\n  hint: the nearest is 24");
  EXPECT_THAT(refusal({.cells = {8, 8, 1}}), HasSubstr("the nearest is 8"));
  EXPECT_THAT(refusal({.cells = {8, 8, 8}, .grading = {-2, 1, 1}}), HasSubstr("positive grading"));
  EXPECT_THAT(refusal({.upper = {1, 1, 0}, .cells = {8, 8, 8}}), HasSubstr("'upper' to be above 'lower'"));
  EXPECT_THAT(refusal(unit_box(3, 800000)), HasSubstr("too many cells"));
  EXPECT_THAT(refusal(unit_box(3, 16), 15), HasSubstr("case.toml:12: error: there would be too many cells"));
  EXPECT_THAT(refusal(unit_box(3, 16), 21), HasSubstr("case.toml:12: error: level 21 is too deep"));
  EXPECT_THAT(refusal_of([] { serial_grid(unit_box(3, 16), {ball({}, 2)}); }),
              HasSubstr("case.toml:7: error: no fluid"));
}

TEST(BlockGrid, CountsNoCellsInsideSolidsAndStopsEarlyIfThereAreTooMany) {
  int calls = 0;
  const NamedSolid solid = formula_solid([&](const Vec3& x) { return ++calls, x[0] - 0.5; });
  const auto refusal = [&](const std::vector<Refinement>& refinements, double max_cells) {
    return refusal_of(
        [&] { make_block_grid(unit_box(3, 16), {solid}, refinements, Communicator::serial(), {max_cells}); });
  };
  EXPECT_THAT(refusal({{12, Refinement::NearSolid{0, 0.1}}}, 1e9), HasSubstr("too many cells"));
  EXPECT_LT(calls, 1e5);
  EXPECT_EQ(refusal({}, 2048), "accepted");
  EXPECT_THAT(refusal({}, 2047), HasSubstr("2048 need at least 2.0 kB"));
}

TEST(BlockGrid, ReachesItsDeepestLevel) {
  const Vec3 corner{1 - 1e-9, 1 - 1e-9, 1 - 1e-9};
  const Forest forest =
      serial_grid(unit_box(3, 16), {}, {{20, Bounds{corner - Vec3{1e-7, 1e-7, 1e-7}, corner}}}).forest;
  EXPECT_EQ(forest.finest_level(), 20);
  EXPECT_EQ(forest.find_cell(corner), forest.cell_count() - 1);
}

TEST(BlockGridOnRanks, IsTheSameAsOnOneRank) {
  const Communicator world = Communicator::world();
  const std::vector solids{ball({0.3, 0.4, 0.5}, 0.27), stl_solid(sphere_facets({0.8, 0.7, 0.5}, 0.15, 6))};
  const std::vector<Refinement> refinements{{2, Refinement::NearSolid{0, 0.01}},
                                            {1, Refinement::NearSolid{1, 0.1}},
                                            {2, [](const Vec3& x) { return x[0] + x[1] + x[2] > 2.8; }}};
  const BlockGrid whole = serial_grid(unit_box(3, 16), solids, refinements);
  const BlockGrid grid = make_block_grid(unit_box(3, 16), solids, refinements, world);
  EXPECT_EQ(world.sum(grid.part.leaf_count()), whole.forest.leaf_count());
  ASSERT_TRUE(have_equal_leaves({grid.forest.box(), world.all_gather_lists(grid.own_leaves()).values}, whole.forest));
  for (Index k = 0; k < grid.part.leaf_count(); ++k) {
    const std::optional<LeafCut>& cut = whole.cuts[grid.part.numbers[grid.part.leaves[k]]];
    ASSERT_EQ(grid.cuts[k].has_value(), cut.has_value());
    EXPECT_TRUE(!cut || (grid.cuts[k]->apertures == cut->apertures && grid.cuts[k]->solid == cut->solid));
  }
}

TEST(BlockGridOnRanks, AllThrowTheErrorOfAFormulaThatFailsInOneLeaf) {
  const auto failing_near = [](const Vec3& point) {
    return [=](const Vec3& x) { return norm(x - point) < 0.01 ? throw InputError({"case.toml", 3}, "no value") : 0.0; };
  };
  const Vec3 node{0.875, 0.875, 0};
  const Vec3 centre = node + Vec3{1.0 / 64, 1.0 / 64, 0};
  const auto refusal = [](const std::vector<NamedSolid>& solids, const std::vector<Refinement>& refinements) {
    return refusal_of([&] { make_block_grid(unit_box(2, 32), solids, refinements, Communicator::world()); });
  };
  const std::string error = "case.toml:3: error: no value";
  for (const Vec3& point : {Vec3{1, 1, 0}, node, centre})
    EXPECT_EQ(refusal({formula_solid(failing_near(point))}, {}), error);
  EXPECT_EQ(refusal({formula_solid(failing_near(node))}, {{1, Refinement::NearSolid{}}}), error);
  EXPECT_EQ(refusal({}, {{1, Refinement::Condition(failing_near(centre))}}), error);
}

TEST(BlockGridOnRanks, ReportsThinPartsAsOneRankDoes) {
  const Communicator world = Communicator::world();
  const auto wire = [](const Vec3& x) { return std::hypot(x[1] - 0.25 - 1.0 / 64, x[2] - 1.0 / 64) - 0.001; };
  const std::vector solids{formula_solid(wire), ball({0.5, 0.5, 0.5}, 0.2),
                           stl_solid(sphere_facets({0.5, 0.75, 0.5}, 0.01))};
  const std::string log = log_of([&] { make_block_grid(unit_box(3, 32), solids, {}, world); });
  const std::string expected = log_of([&] { serial_grid(unit_box(3, 32), solids); });
  EXPECT_THAT(expected, testing::AllOf(HasSubstr("thinner than a cell in"), HasSubstr("thinner than a cell over")));
  EXPECT_EQ(log, world.is_root() ? expected : "");
}

TEST(BlockGridOnRanks, OnlyTheRootReportsEvenIfOthersHaveAllTheLeaves) {
  const Communicator world = Communicator::world();
  const std::string log = log_of([&] { make_block_grid(unit_box(2, 8), {ball({0.5, 0.5, 0}, 0.3)}, {}, world); });
  EXPECT_EQ(log, world.is_root() ? log_of([] { serial_grid(unit_box(2, 8), {ball({0.5, 0.5, 0}, 0.3)}); }) : "");
}

}  // namespace
}  // namespace eddyline
