#include "meshes/shares/box_share.hpp"
#include "meshes/shares/mesh_share.hpp"
#include "meshes/shares/mesh_table.hpp"
#include "meshes/shares/subdomain.hpp"
#include "meshes/unstructured/facts.hpp"
#include "meshes/unstructured/refine.hpp"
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
  EXPECT_EQ(mesh.boundary_names.size(), 6);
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
  EXPECT_EQ(refusal_of([] { require_room_to_refine(make_box({}), 9); }), "accepted");
  for (const int times : {10, 2'000'000'000}) {
    EXPECT_THAT(refusal_of([&] { require_room_to_refine(make_box({}), times); }), HasSubstr("refine fewer times"));
  }
}

/// The first way in which a share differs from the whole mesh, or nothing.
std::string flaw_of(const MeshShare& share, const Mesh& whole) {
  const Mesh& mesh = share.mesh;
  if (share.total_cells != whole.cell_count()) return "the cells are miscounted";
  if (mesh.boundary_names != whole.boundary_names) return "the boundaries differ";
  std::vector<Index> own;
  for (const Index cell : share.own_cells()) own.push_back(static_cast<Index>(share.numbers[cell]));
  if (!std::ranges::equal(share.numbers, with_surroundings(whole, own, overlap_layers))) return "the overlap is wrong";

  for (Index cell = 0; cell < mesh.cell_count(); ++cell) {
    const auto same = static_cast<Index>(share.numbers[cell]);
    const auto is_same_point = [&](Index a, Index b) { return norm(mesh.points[a] - whole.points[b]) == 0; };
    if (!std::ranges::equal(mesh.cell_points[cell], whole.cell_points[same], is_same_point))
      return "a corner has moved";
    if (norm(mesh.cell_centre[cell] - whole.cell_centre[same]) > round_off) return "a centre has moved";
    for (int side = 0; side < whole.cell_faces.length(same); ++side) {
      const Index face = mesh.cell_faces[cell][side];
      const Index original = whole.cell_faces[same][side];
      const Index other = mesh.across(cell, face);
      const Index expected = whole.across(same, original);
      const bool is_rim = expected != no_index && !std::ranges::binary_search(share.numbers, expected);
      if ((other == no_index ? no_index : share.numbers[other]) != (is_rim ? no_index : expected))
        return "a neighbour differs";
      if (mesh.face_boundary[face] != (is_rim ? no_index : whole.face_boundary[original])) return "a boundary differs";
      if (norm(outward_area(mesh, cell, face) - outward_area(whole, same, original)) > round_off)
        return "a face differs";
    }
  }
  return {};
}

/// Checks what holds for any split, and returns the numbers of all ranks' cells.
Ragged<GlobalIndex> checked_split(const MeshShare& share, const Mesh& whole) {
  EXPECT_EQ(flaw_of(share, whole), "");
  const Subdomain own = make_subdomain(share, Communicator::world());
  std::vector<GlobalIndex> numbers;
  for (const Index cell : own.cells) numbers.push_back(own.numbers[cell]);
  Ragged<GlobalIndex> all = Communicator::world().all_gather_lists(numbers);
  EXPECT_EQ(all.values.size(), whole.cell_count());
  for (Index cell = 0; cell < own.mesh.cell_count(); ++cell) {
    EXPECT_EQ(all.values.at(own.row_of_cell[cell]), own.numbers[cell]);
    EXPECT_EQ(std::ranges::upper_bound(all.start, own.row_of_cell[cell]) - all.start.begin() - 1, own.ranks[cell]);
  }
  const auto is_inner = [&](Index cell) {
    return std::ranges::all_of(own.mesh.cell_faces[cell], [&](Index face) {
      return own.mesh.across(cell, face) == no_index || own.owns(own.mesh.across(cell, face));
    });
  };
  EXPECT_TRUE(std::ranges::is_partitioned(own.cells, is_inner));
  return all;
}

Ragged<GlobalIndex> checked_split(const Mesh& mesh) {
  return checked_split(hand_out(mesh, Communicator::world()), mesh);
}

MeshShare refined(const MeshShare& share) { return refine(share, number_children(share, Communicator::world())); }

TEST(SharesOnRanks, AreExcerptsOfTheWholeMeshAlsoWhenRefined) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    for (const Sample& sample : standard_samples(seed)) {
      SCOPED_TRACE(sample.name);
      const MeshShare share = hand_out(sample.mesh, Communicator::world());
      checked_split(share, sample.mesh);
      checked_split(refined(share), refine(sample.mesh));
    }
  }
}

/// The rod is long enough for the overlap to end, and its periodic pair lies on a cut. The diagonals of its
/// tetrahedra are equally long, so round-off would make the ranks choose differently.
TEST(SharesOnRanks, AgreeOnTheirOverlapThroughTwoRefinements) {
  const Box rod{.upper = {3, 0.1, 0.1}, .cells = {30, 1, 1}, .periodic = {true, true, false}};
  for (const Mesh& mesh : {simplex_box(rod), pyramid_box(rod)}) {
    checked_split(refined(refined(hand_out(mesh, Communicator::world()))), refine(refine(mesh)));
  }
  checked_split(polyhedron_box({.cells = {60, 2, 1}, .periodic = rod.periodic}));
}

TEST(SharesOnRanks, BalanceTheCellsAndCutFewFaces) {
  const Communicator world = Communicator::world();
  const Mesh mesh = simplex_box({.cells = {12, 10, 8}, .periodic = {true, false, false}});
  const Ragged<GlobalIndex> all = checked_split(mesh);
  std::vector<int> rank_of(mesh.cell_count());
  for (int rank = 0; rank < world.size(); ++rank) {
    EXPECT_LT(all.length(rank), 1.05 * mesh.cell_count() / world.size());  // METIS allows itself 3%.
    for (const GlobalIndex cell : all[rank]) rank_of[cell] = rank;
  }
  int cut = 0;
  for (Index face = 0; face < mesh.face_count(); ++face) {
    if (mesh.neighbour[face] != no_index && rank_of[mesh.owner[face]] != rank_of[mesh.neighbour[face]]) ++cut;
  }
  EXPECT_LE(cut, 2 * 160 * world.size());  // Twice what slabs along x would cut.
  EXPECT_EQ(checked_split(mesh).values, all.values);
}

TEST(SharesOnRanks, TakeMoreRanksThanCells) {
  const Communicator world = Communicator::world();
  for (const Index cells : {1, 2, 3}) {
    for (const bool periodic : {false, true}) {
      const Box box{.cells = {cells, 1, 1}, .periodic = {periodic, periodic, false}};
      checked_split(make_box(box));
      checked_split(refined(box_share(box, world.rank(), world.size())), refine(make_box(box)));
    }
  }
}

TEST(SharesOnRanks, TakeCellsThatDoNotTouch) {
  const Mesh mesh = cut_box({.cells = {20, 1, 1}}, [](std::span<const Index> corners, Index cell, MeshParts& parts) {
    if (cell % 2 == 0) parts.add_cell(CellShape::hexahedron, corners);
  });
  EXPECT_EQ(count_regions(mesh), 10);
  checked_split(mesh);
}

TEST(BoxShares, AreEqualBricksOfTheWholeBox) {
  for (const int dimension : {2, 3}) {
    const Box box{dimension, {-1, 0, 2}, {1, 3, 2.5}, {28, 24, 12}, {true, false, true}, {1, 4, 0.5}};
    const Mesh whole = make_box(box);
    for (const int ranks : {1, 7, 12}) {
      std::vector<int> owners(whole.cell_count());
      for (int rank = 0; rank < ranks; ++rank) {
        const MeshShare share = box_share(box, rank, ranks);
        EXPECT_EQ(flaw_of(share, whole), "");
        EXPECT_EQ(share.own_cells().size(), whole.cell_count() / ranks);
        for (const Index cell : share.own_cells()) ++owners[share.numbers[cell]];
      }
      EXPECT_THAT(owners, testing::Each(1));
    }
  }
}

TEST(BoxShares, NumberMoreCellsThan32BitsCan) {
  const MeshShare last = box_share({.cells = {1600, 1600, 1600}}, 511'999, 512'000);
  EXPECT_EQ(last.total_cells, 4'096'000'000);
  EXPECT_EQ(last.own_cells().size(), 8000);
  EXPECT_TRUE(last.own_cell(last.total_cells - 1) == last.mesh.cell_count() - 1);
}

}  // namespace
}  // namespace eddyline
