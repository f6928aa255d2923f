/// Which cells the pictures of a report show.

#include "drivers/grids/forest_grid.hpp"
#include "drivers/grids/mesh_grid.hpp"
#include "drivers/report/raster.hpp"
#include "tests/drivers/channel.hpp"
#include "tests/support/meshes.hpp"

namespace eddyline::report {
namespace {

/// Each pixel of each plane is shown once, by a cell for which `holds(row, point)`.
template <class Holds>
void expect_true_pixels(const Grid& grid, const Holds& holds) {
  const std::vector<Plane> planes = choose_planes(grid, Communicator::serial());
  ASSERT_EQ(planes.size(), grid.dimension() == 2 ? 1 : 3);
  for (const Plane& plane : planes) {
    std::vector<int> shown(Offset{plane.right.pixels} * plane.up.pixels);
    int misplaced = 0;
    for (const Span& span : spans_of(grid, plane)) {
      for (int pixel = span.begin; pixel < span.end; ++pixel) ++shown.at(span.line * plane.right.pixels + pixel);
      for (const int pixel : {span.begin, span.end - 1}) {
        Vec3 x{};
        x[plane.normal] = plane.position;
        x[plane.right.axis] = plane.right.centre_of(pixel);
        x[plane.up.axis] = plane.up.centre_of(span.line);
        misplaced += !holds(span.row, x);
      }
    }
    EXPECT_EQ(std::ranges::count(shown, 1), shown.size()) << "across axis " << plane.normal;
    EXPECT_EQ(misplaced, 0) << "across axis " << plane.normal;
  }
}

TEST(Slices, ShowTheCellUnderEachPixelOfAMesh) {
  const Box box{.upper = {2, 1, 1}, .cells = {4, 4, 2}};
  Mesh tetrahedra = simplex_box(box);
  jitter(tetrahedra, 0.2, 1);
  for (const Mesh& mesh :
       {tetrahedra, mixed_box(box), make_box(box), simplex_box({.dimension = 2, .cells = {8, 8, 1}})}) {
    const MeshGrid grid(whole_share(mesh), Communicator::serial());
    expect_true_pixels(grid, [&](Index row, const Vec3& x) {
      const Index cell = grid.subdomain().cells[row];
      return std::ranges::all_of(mesh.cell_faces[cell], [&](Index face) {
        return dot(x - mesh.face_centre[face], outward_area(mesh, cell, face)) < 1e-6;
      });
    });
  }
}

TEST(Slices, ShowTheCellUnderEachPixelOfBlocksAndCloseInOnTheFineOnes) {
  for (const int dimension : {2, 3}) {
    const Box box{.dimension = dimension, .lower = {-4, 0, 0}, .upper = {12, 2, 2}, .cells = {64, 8, 8}};
    const Refinement spot{5, Bounds{{0.7, 0.4, 0.4}, {1.2, 0.7, 0.5}}};
    const ForestGrid grid(make_block_grid(box, {}, {spot}, Communicator::serial()), Communicator::serial());
    const Forest& forest = grid.blocks().forest;
    expect_true_pixels(grid, [&](Index row, const Vec3& x) {
      const Index leaf = grid.blocks().part.leaves[row / forest.cells_per_leaf()];
      const Vec3 d = x - forest.cell_centre(leaf * forest.cells_per_leaf() + row % forest.cells_per_leaf());
      const Vec3 size = forest.cell_size(forest.leaves()[leaf].level);
      return std::max({std::abs(d[0]), std::abs(d[1]), std::abs(d[2])}) < 0.5001 * size[0];
    });
    const Plane::Side along = choose_planes(grid, Communicator::serial()).front().right;
    EXPECT_THAT(along.from, testing::AllOf(testing::Gt(-2), testing::Lt(0.7)));
    EXPECT_THAT(along.to, testing::AllOf(testing::Gt(1.2), testing::Lt(4)));
  }
}

TEST_F(Channel, DrawsTheSameSlicesOnAnyRanks) {
  scratch().write("channel.toml", R"toml(
    mesh = {lower = [0, 0, 0], upper = [3, 2, 1], cells = [24, 16, 8]}
    fluid.viscosity = 0.02
    initial.velocity = ["y + 0.3141*z^2", 0, 0]
    boundary.default = {type = "slip"}
    time = {end = 1, max_steps = 0})toml");
  for (const std::string kind : {"box", "blocks"}) {
    const Words options{"--set", "mesh.kind=" + kind, "--set", "mesh.periodic=x"};
    ASSERT_TRUE(ends(run(kind, options), 0));
    ASSERT_TRUE(ends(run(kind + "3", options, 3), 0));
    for (const std::string axis : {"x", "y", "z"}) {
      expect_same_bytes(kind, "box", "slices/" + axis + "-speed.png");
      expect_same_bytes(kind + "3", "box", "slices/" + axis + "-speed.png");
    }
  }
}

}  // namespace
}  // namespace eddyline::report
