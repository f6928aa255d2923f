/// A large mesh whose file lists its cells at random is stored in another order, which no cell's number may show.
#include "meshes/io/cell_order.hpp"
#include "meshes/shares/mesh_table.hpp"
#include "tests/meshes/samples.hpp"
#include "tests/support/threads.hpp"

namespace eddyline {
namespace {

struct ShuffledMesh {
  Mesh tidy;
  std::vector<Index> tidy_cell;  ///< For each position in the file.

  explicit ShuffledMesh(Mesh mesh) : tidy(std::move(mesh)), tidy_cell(tidy.cell_count()) {
    std::iota(tidy_cell.begin(), tidy_cell.end(), 0);
    std::ranges::shuffle(tidy_cell, std::mt19937(1));
  }

  MeshParts parts() const {
    MeshParts made{.dimension = tidy.dimension, .points = tidy.points};
    for (const Index cell : tidy_cell) {
      if (tidy.cell_shape[cell] != CellShape::polyhedron) {
        made.add_cell(tidy.cell_shape[cell], tidy.cell_points[cell]);
        continue;
      }
      Ragged<Index> faces;
      for (const Index face : tidy.cell_faces[cell]) faces.append(tidy.face_points[face]);
      made.add_polyhedron(faces);
    }
    return made;
  }

  /// The largest distance of a cell of a share from the one that has its number in the file.
  Real misplacement(const MeshShare& share) const {
    Real largest = 0;
    for (Index cell = 0; cell < share.mesh.cell_count(); ++cell) {
      const Vec3& expected = tidy.cell_centre[tidy_cell[share.numbers[cell]]];
      largest = std::max(largest, norm(share.mesh.cell_centre[cell] - expected));
    }
    return largest;
  }
};

/// Hexahedra, among layers of cells that have one face cut in two.
Mesh box_with_polyhedra(const Box& box) {
  return cut_box(box, [&](std::span<const Index> c, Index cell, MeshParts& parts) {
    if (cell / box.cells[0] / box.cells[1] % 4 > 1) return parts.add_cell(CellShape::hexahedron, c);
    const bool is_lower = cell / box.cells[0] / box.cells[1] % 4 == 0;
    Ragged<Index> faces;
    for_each_face(CellShape::hexahedron, c, [&](std::span<const Index> f) {
      if (faces.size() != (is_lower ? 5 : 4)) return faces.append(f);
      const int base = is_lower ? 4 : 0;
      faces.append(std::array{c[base], c[base + 1], c[base + 2]});
      faces.append(std::array{c[base], c[base + 2], c[base + 3]});
    });
    parts.add_polyhedron(faces);
  });
}

Real mean_jump(const Mesh& mesh) {
  Real sum = 0;
  for (Index cell = 1; cell < mesh.cell_count(); ++cell)
    sum += norm(mesh.cell_centre[cell] - mesh.cell_centre[cell - 1]);
  return sum / mesh.cell_count();
}

TEST(CellOrder, FollowsSpaceWhileCellsKeepTheirNumbers) {
  for (const Mesh& tidy : {simplex_box({.cells = {15, 14, 14}}), box_with_polyhedra({.cells = {27, 26, 24}}),
                           mixed_box({.dimension = 2, .cells = {120, 100, 1}})}) {
    const ShuffledMesh shuffled(tidy);
    const MeshShare share = whole_share(assemble_in_spatial_order(shuffled.parts()));
    EXPECT_EQ(flaw_of(share.mesh), "");
    EXPECT_LT(mean_jump(share.mesh), 0.1);  // That of a random order is over 0.5.
    EXPECT_LT(shuffled.misplacement(share), round_off);
    const std::vector<Index> by_number = share.own_cells_by_number();
    for (Index cell = 0; cell < share.mesh.cell_count(); ++cell) {
      ASSERT_EQ(share.own_cell(share.numbers[cell]), cell);
      ASSERT_EQ(by_number[share.numbers[cell]], cell);
    }
    const WithThreads threads(3);
    EXPECT_EQ(assemble_in_spatial_order(shuffled.parts()).file_positions, share.mesh.file_positions);
  }
}

TEST(CellOrder, OfAStructuredMeshStays) {
  ShuffledMesh in_lines(make_box({.cells = {30, 25, 24}}));
  std::ranges::sort(in_lines.tidy_cell);
  EXPECT_TRUE(assemble_in_spatial_order(in_lines.parts()).file_positions.empty());
}

TEST(CellOrder, LeavesTheNumbersOfChildrenAndOfFaultyCells) {
  const ShuffledMesh shuffled(simplex_box({.dimension = 2, .cells = {100, 90, 1}}));
  const MeshShare coarse = whole_share(assemble_in_spatial_order(shuffled.parts()));
  const MeshShare fine = refine(coarse, number_children(coarse, Communicator::serial()));
  for (Index parent = 0; parent < coarse.mesh.cell_count(); ++parent) {
    const Vec3& of_middle_child = fine.mesh.cell_centre[fine.own_cell(4 * parent + 3)];
    ASSERT_LT(norm(of_middle_child - shuffled.tidy.cell_centre[shuffled.tidy_cell[parent]]), round_off);
  }

  MeshParts parts = shuffled.parts();
  parts.cell_points[1234][1] = parts.cell_points[1234][0];
  EXPECT_THAT(refusal_of([&] { assemble_in_spatial_order(parts); }), testing::HasSubstr("cell 1234 (triangle)"));
}

TEST(CellOrderOnRanks, DoesNotShowInTheShares) {
  const ShuffledMesh shuffled(simplex_box({.dimension = 2, .cells = {100, 90, 1}}));
  const Mesh mesh = assemble_in_spatial_order(shuffled.parts());
  EXPECT_LT(shuffled.misplacement(hand_out(mesh, Communicator::world())), round_off);
  std::vector<Index> order(mesh.cell_count());
  std::iota(order.begin(), order.end(), 0);
  EXPECT_LT(shuffled.misplacement(share_from(tabulate(mesh, order), Communicator::serial())), round_off);
}

}  // namespace
}  // namespace eddyline
