/// What makes the set-up of a block grid fast must not change the grid.
#include <atomic>
#include <numbers>

#include "core/math/random.hpp"
#include "meshes/solids/formula_solid.hpp"
#include "meshes/solids/surface_file.hpp"
#include "meshes/solids/triangle_tree.hpp"
#include "tests/meshes/block_samples.hpp"
#include "tests/support/threads.hpp"

namespace eddyline {
namespace {

/// All numbers of its leaves and their cuts.
std::vector<Real> numbers_of_cuts(const BlockGrid& grid) {
  std::vector<Real> numbers;
  for (Index k = 0; const Leaf& leaf : grid.own_leaves()) {
    numbers.insert(numbers.end(), {1.0 * leaf.level, 1.0 * leaf.position[0], 1.0 * leaf.position[1]});
    const std::optional<LeafCut>& cut = grid.cuts[k++];
    if (!cut) continue;
    for (const std::vector<Real>& open : cut->apertures) numbers.insert(numbers.end(), open.begin(), open.end());
    numbers.insert(numbers.end(), cut->solid.begin(), cut->solid.end());
    for (const Vec3& point : cut->wall_point) numbers.insert(numbers.end(), {point[0], point[1], point[2]});
  }
  return numbers;
}

Vec3 random_point(int number) {
  return 0.5 * Vec3{1 + random_number(1, number), 1 + random_number(2, number), 1 + random_number(3, number)};
}

TEST(BlockSetUp, DoesNotDependOnTheThreads) {
  const auto grid_on = [](int count) {
    const WithThreads threads(count);
    return serial_grid(unit_box(3, 16), {stl_solid(sphere_facets({0.4, 0.5, 0.5}, 0.2)), ball({0.8, 0.5, 0.5}, 0.17)},
                       {{1, Bounds{{0, 0, 0}, {1, 0.4, 1}}}});
  };
  const BlockGrid alone = grid_on(1);
  const BlockGrid together = grid_on(3);
  EXPECT_EQ(numbers_of_cuts(alone), numbers_of_cuts(together));
  EXPECT_EQ(alone.gaps.size(), together.gaps.size());
}

TEST(BlockSetUp, EvaluatesManySmallSolidsOnlyNearThem) {
  for (const int dimension : {2, 3}) {
    const Box box = unit_box(dimension, dimension == 2 ? 128 : 32);
    std::array<std::atomic<long>, 2> calls{};
    std::array<std::vector<NamedSolid>, 2> solids;
    for (int k = 0; k < 12; ++k) {
      constexpr Real radius = 0.05;
      Vec3 centre = random_point(k);
      if (dimension == 2) centre[2] = 0;
      const auto distance = [&calls, centre](int kind) {
        return [&calls, centre, kind](const Vec3& x) {
          ++calls[kind];
          return norm(x - centre) - radius;
        };
      };
      const auto range_in = [centre](const Bounds& region) {
        const Real nearest = std::sqrt(squared_distance(region, {centre, centre})) - radius;
        return Interval{nearest - 1e-12, nearest + norm(region.upper - region.lower) + 1e-12};
      };
      solids[0].push_back({"ball", {}, solid_where_negative(distance(0)), false});
      solids[1].push_back({"ball", {}, solid_where_negative(distance(1), range_in, BlockFrame(box, {}).box()), false});
    }
    EXPECT_EQ(numbers_of_cuts(serial_grid(box, solids[0])), numbers_of_cuts(serial_grid(box, solids[1])));
    EXPECT_LT(5 * calls[1], calls[0]);
  }
}

TEST(BlockSetUp, ANewGridTakesOverOnlyTheCutsThatStayTheSame) {
  const Box box = unit_box(2, 64);
  const NamedSolid plate = formula_solid([](const Vec3& x) { return std::abs(x[1] - 0.37 * x[0] - 0.3) - 1e-3; });
  const auto refined_in = [&](const Bounds& region) { return serial_grid(box, {plate}, {{2, region}}); };
  const BlockGrid earlier = refined_in({{0, 0, -1}, {0.3, 1, 1}});
  const BlockGrid fresh = refined_in({{0.1, 0, -1}, {0.6, 1, 1}});
  EXPECT_EQ(numbers_of_cuts(with_leaves(earlier, fresh.own_leaves(), Communicator::serial())), numbers_of_cuts(fresh));
}

TEST(TriangleTree, OffersFewOfManySlenderTrianglesAndMissesNone) {
  for (const Vec3& along : {Vec3{0.6, 0.5, 0.4}, Vec3{-0.1, 0.7, 0.6}}) {
    constexpr int strips = 4000;
    const Vec3 u = cross(along, {0, 0, 1}) / norm(cross(along, {0, 0, 1}));
    const auto rim = [&](int k) {
      const Real angle = 2 * std::numbers::pi * k / strips;
      return Vec3{0.5, 0.5, 0.5} - along / 2 +
             0.2 * (std::cos(angle) * u + std::sin(angle) * cross(along, u) / norm(along));
    };
    std::vector<Triangle> pipe;
    for (int k = 0; k < strips; ++k)
      pipe.insert(pipe.end(), {{rim(k), rim(k + 1), rim(k) + along}, {rim(k + 1), rim(k + 1) + along, rim(k) + along}});
    const TriangleTree tree(pipe, {});
    long pierced = 0;
    long tested = 0;
    for (int k = 0; k < 300; ++k) {
      const Vec3 point = random_point(k);
      const auto is_pierced = [&](const Triangle& triangle) { return pierce(triangle, point, k % 3).has_value(); };
      Bounds line{point, point};
      line.lower[k % 3] = -Bounds::far;
      line.upper[k % 3] = Bounds::far;
      long found = 0;
      const auto reaches = [&](const Bounds& box) {
        ++tested;
        return meet(box, line);
      };
      tree.any_of(line, reaches, [&](Index t) {
        found += is_pierced(pipe[t]) ? 1 : 0;
        return false;
      });
      ASSERT_EQ(found, std::ranges::count_if(pipe, is_pierced));
      pierced += found;
    }
    EXPECT_GT(pierced, 100);
    EXPECT_LT(tested, 100 * pierced);  // The tree is 13 deep. The bounds of thousands of triangles meet each line.
  }
}

TEST(SurfaceFile, IsReadInPiecesWithItsPartsAndTheLineOfAFault) {
  constexpr int per_part = 9000;
  std::string stl;
  std::string obj = "o whole\n";
  for (int t = 0; t < 3 * per_part; ++t) {
    const char* name = t / per_part == 1 ? "whole" : "ends";
    if (t % per_part == 0) {
      stl += fmt::format("{}solid {}\n", t > 0 ? "endsolid\n" : "", name);
      obj += t == per_part ? "g\n" : "g ends\n";
    }
    stl += fmt::format(" facet\nouter loop\nvertex {} 0 0\nvertex 0 1 0\nvertex 0 0 1\nendloop\nendfacet\n", t);
    obj += fmt::format("v {} 0 0\nv 0 1 0\nv 0 0 1\nf -3 2 -1\n", t);
  }
  const WithThreads threads(2);
  const Scratch scratch;
  for (const auto& [name, text] : {std::pair("a.stl", stl + "endsolid\n"), std::pair("a.obj", obj)}) {
    const TriangleList list = read_surface_file(scratch.write(name, text));
    ASSERT_EQ(list.triangles.size(), 3 * per_part);
    EXPECT_EQ(list.parts.names, (std::vector<std::string>{"ends", "whole"}));
    for (int t = 0; t < 3 * per_part; ++t) {
      ASSERT_EQ(list.triangles[t][0][0], t);
      ASSERT_EQ(list.parts.of_triangle[t], t / per_part % 2);
    }
    try {
      read_surface_file(scratch.write(name, text + "f 1 2\n"));
      ADD_FAILURE() << name;
    } catch (const InputError& error) {
      EXPECT_THAT(error.describe(), testing::HasSubstr(fmt::format("{}:{}", name, std::ranges::count(text, '\n') + 1)));
    }
  }
}

}  // namespace
}  // namespace eddyline
