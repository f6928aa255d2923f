#include "meshes/facts.hpp"
#include "meshes/refine.hpp"
#include "meshes/subdomain.hpp"
#include "tests/meshes/samples.hpp"

namespace eddyline {
namespace {

using testing::HasSubstr;

/// The largest distance of a twin from where the period of its box puts it.
Real periodic_error(const Mesh& mesh, const Box& box) {
  Real largest = 0;
  for (Index face = 0; face < mesh.face_count(); ++face) {
    if (mesh.neighbour[face] != no_index) continue;
    const std::string& name = mesh.boundary_names[mesh.face_boundary[face]];
    const int axis = name[0] - 'x';
    if (box.periodic[axis] != (mesh.twin[face] != no_index)) return std::numeric_limits<Real>::infinity();
    if (!box.periodic[axis]) continue;
    Vec3 image = mesh.face_centre[face];
    image[axis] += (name.ends_with("min") ? 1 : -1) * (box.upper[axis] - box.lower[axis]);
    largest = std::max(largest, norm(mesh.face_centre[mesh.twin[face]] - image));
  }
  return largest;
}

TEST(Periodic, TwinsLieOnePeriodApart) {
  for (unsigned seed = 0; seed < 25; ++seed) {
    for (const auto& [name, box, mesh] : standard_samples(seed))
      EXPECT_LT(periodic_error(mesh, box), round_off) << name;
  }
}

TEST(Periodic, ACellMayBeItsOwnNeighbour) {
  const Mesh mesh = make_box({.cells = {1, 2, 1}, .periodic = {true, true, false}});
  std::vector<Index> across;
  for (const Index face : mesh.cell_faces[0]) across.push_back(mesh.across(0, face));
  EXPECT_EQ(across, (std::vector<Index>{0, 0, 1, 1, no_index, no_index}));
}

TEST(Periodic, RoundedPointsAreMovedUntilAllThreePairsMatch) {
  Mesh mesh = simplex_box({.cells = {3, 4, 3}});
  std::mt19937 random(4);
  std::uniform_real_distribution<Real> noise(-1e-4, 1e-4);
  for (Vec3& point : mesh.points) point += Vec3{noise(random), noise(random), noise(random)};
  update_geometry(mesh);

  EXPECT_THAT(refusal_of([&] { make_periodic(mesh, 0, 1); }), HasSubstr("has no periodic partner"));
  EXPECT_EQ(count_twins(mesh), 0);
  for (const Index axis : {0, 1, 2}) make_periodic(mesh, 2 * axis, 2 * axis + 1, 1e-2);
  EXPECT_EQ(count_twins(mesh), 4 * (12 + 9 + 12));
  EXPECT_EQ(flaw_of(mesh), "");
}

TEST(Periodic, RefusesBoundariesThatAreNotTranslates) {
  Mesh mesh = make_box({.cells = {2, 2, 3}, .periodic = {false, false, true}});
  const auto refusal = [&](Index a, Index b) { return refusal_of([&] { make_periodic(mesh, a, b); }); };
  EXPECT_THAT(refusal(0, 2), HasSubstr("rotated"));
  EXPECT_THAT(refusal(0, 4), HasSubstr("they have 6 and 4 faces"));
  EXPECT_THAT(refusal(0, 0), HasSubstr("the same boundary"));
  EXPECT_EQ(refusal(5, 4), "accepted");
}

TEST(Boundaries, SelectionTakesOpenBoundaryFacesOnly) {
  Mesh mesh = make_box({.dimension = 2, .cells = {4, 4, 1}, .periodic = {true, false, false}});
  EXPECT_EQ(select_boundary(mesh, "nowhere", [](const Vec3&) { return false; }), 0);
  EXPECT_EQ(select_boundary(mesh, "left", [](const Vec3& x) { return x[0] < 0.3; }), 2);
  EXPECT_EQ(mesh.boundary_names.size(), 5);
  EXPECT_EQ(boundary_areas(mesh),
            (std::map<std::string, Real>{{"left", 0.5}, {"xmax", 1}, {"xmin", 1}, {"ymax", 0.75}, {"ymin", 0.75}}));
}

/// The largest share by which the children of a cell, which are numbered together, miss its volume.
Real lost_volume(const Mesh& coarse, const Mesh& fine) {
  Real largest = 0;
  auto child = fine.cell_volume.begin();
  for (Index cell = 0; cell < coarse.cell_count(); ++cell) {
    const int children = coarse.dimension == 2 ? 4 : coarse.cell_shape[cell] == CellShape::pyramid ? 10 : 8;
    largest = std::max(largest, std::abs(std::accumulate(child, child + children, 0.0) / coarse.cell_volume[cell] - 1));
    child += children;
  }
  return largest;
}

TEST(Refine, MultipliesTheCellsAndKeepsVolumesBoundariesAndTwins) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    for (const Sample& sample : standard_samples(seed)) {
      SCOPED_TRACE(sample.name);
      const Mesh& coarse = sample.mesh;
      Mesh fine;
      ASSERT_EQ(log_of([&] { fine = refine(coarse); }), "");  // No child had to be turned.

      std::map<std::string, Index> expected;
      for (const auto& [shape, count] : facts_of(coarse).shapes) {
        expected[shape] += count * (coarse.dimension == 2 ? 4 : shape == "pyramid" ? 6 : 8);
        if (shape == "pyramid") expected["tetrahedron"] += 4 * count;
      }
      ASSERT_EQ(facts_of(fine).shapes, expected);
      EXPECT_EQ(flaw_of(fine), "");
      EXPECT_LT(lost_volume(coarse, fine), round_off);
      EXPECT_TRUE(have_equal_boundaries(coarse, fine));
      EXPECT_LT(periodic_error(fine, sample.box), round_off);
    }
  }
}

TEST(Refine, DoesNotDegradeTetrahedra) {
  const Mesh once = refine(simplex_box({}));
  const Mesh often = refine(refine(refine(once)));
  EXPECT_LE(facts_of(often).max_non_orthogonality, facts_of(refine(once)).max_non_orthogonality + 1e-9);
  EXPECT_NEAR(std::ranges::min(often.cell_volume), std::ranges::max(often.cell_volume), round_off);
}

TEST(Refine, KeepsAThinWallClosed) {
  const Mesh cubes = make_box({.cells = {2, 1, 1}});
  MeshParts parts{.points = cubes.points, .inner_faces = MeshParts::InnerFaces::are_baffles};
  for (const Index cell : {0, 1}) parts.add_cell(CellShape::hexahedron, cubes.cell_points[cell]);
  parts.name_face(parts.add_boundary("left"), cubes.face_points[1]);
  const Mesh coarse = assemble(parts);
  const Mesh fine = refine(coarse);
  EXPECT_EQ(count_regions(fine), 2);
  EXPECT_TRUE(have_equal_boundaries(coarse, fine));
}

TEST(Refine, RefusesPolyhedraAndAbsurdDepths) {
  const Mesh polyhedra = polyhedron_box({.cells = {2, 1, 1}});
  EXPECT_THAT(refusal_of([&] { refine(polyhedra); }), HasSubstr("(polyhedron) at (0.5, 0.5, 0.5) cannot be refined"));
  EXPECT_EQ(refusal_of([&] { require_refinable(polyhedra, 0); }), "accepted");
  EXPECT_EQ(refusal_of([] { require_refinable(make_box({}), 9); }), "accepted");
  for (const int times : {10, 2'000'000'000}) {
    EXPECT_THAT(refusal_of([&] { require_refinable(make_box({}), times); }), HasSubstr("refine fewer times"));
  }
}

/// Checks what holds for any split, and returns all ranks' cells.
Ragged<Index> checked_split(const Mesh& mesh, const Communicator& ranks) {
  const Subdomain own = decompose(mesh, ranks);
  Ragged<Index> all = ranks.all_gather_lists(own.cells);
  std::vector<GlobalIndex> row_of_cell(mesh.cell_count(), no_index);
  for (std::size_t row = 0; row < all.values.size(); ++row)
    row_of_cell.at(all.values[row]) = static_cast<GlobalIndex>(row);
  EXPECT_EQ(all.values.size(), mesh.cell_count());
  EXPECT_EQ(std::ranges::count(row_of_cell, no_index), 0);
  EXPECT_EQ(own.row_of_cell, row_of_cell);

  const auto is_inner = [&](Index cell) {
    return std::ranges::all_of(mesh.cell_faces[cell], [&](Index face) {
      const Index other = mesh.across(cell, face);
      return other == no_index ||
             (all.start[ranks.rank()] <= row_of_cell[other] && row_of_cell[other] < all.start[ranks.rank() + 1]);
    });
  };
  EXPECT_TRUE(std::ranges::is_partitioned(own.cells, is_inner));
  return all;
}

TEST(DecomposeOnRanks, GivesEachCellToOneRankWithInnerCellsFirst) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    for (const Sample& sample : standard_samples(seed)) {
      SCOPED_TRACE(sample.name);
      checked_split(sample.mesh, Communicator::world());
    }
  }
}

TEST(DecomposeOnRanks, BalancesTheCellsAndCutsFewFaces) {
  const Communicator world = Communicator::world();
  const Mesh mesh = simplex_box({.cells = {12, 10, 8}, .periodic = {true, false, false}});
  const Ragged<Index> all = checked_split(mesh, world);
  std::vector<int> rank_of(mesh.cell_count());
  for (int rank = 0; rank < world.size(); ++rank) {
    EXPECT_LT(all.length(rank), 1.05 * mesh.cell_count() / world.size());  // METIS allows itself 3%.
    for (const Index cell : all[rank]) rank_of[cell] = rank;
  }
  int cut = 0;
  for (Index face = 0; face < mesh.face_count(); ++face) {
    if (mesh.neighbour[face] != no_index && rank_of[mesh.owner[face]] != rank_of[mesh.neighbour[face]]) ++cut;
  }
  EXPECT_LE(cut, 2 * 160 * world.size());  // Twice what slabs along x would cut.
  EXPECT_EQ(checked_split(mesh, world).values, all.values);
}

TEST(DecomposeOnRanks, TakesMoreRanksThanCells) {
  for (const Index cells : {1, 2, 3}) {
    for (const bool periodic : {false, true}) {
      checked_split(make_box({.cells = {cells, 1, 1}, .periodic = {periodic, periodic, false}}), Communicator::world());
    }
  }
}

TEST(DecomposeOnRanks, TakesCellsThatDoNotTouch) {
  const Mesh mesh = cut_box({.cells = {20, 1, 1}}, [](std::span<const Index> corners, Index cell, MeshParts& parts) {
    if (cell % 2 == 0) parts.add_cell(CellShape::hexahedron, corners);
  });
  EXPECT_EQ(count_regions(mesh), 10);
  checked_split(mesh, Communicator::world());
}

}  // namespace
}  // namespace eddyline
