#include <numbers>

#include "meshes/unstructured/facts.hpp"
#include "tests/meshes/samples.hpp"

namespace eddyline {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct KnownCell {
  CellShape shape;
  std::vector<Vec3> corners;
  Real volume;
  Vec3 centroid;
};

/// The quadrilateral and the hexahedron taper, so that their centroids are not the means of their corners.
std::vector<KnownCell> known_cells() {
  return {
      {CellShape::triangle, {{0, 0, 0}, {3, 0, 0}, {0, 6, 0}}, 9, {1, 2, 0}},
      {CellShape::quadrilateral, {{-2, 0, 0}, {2, 0, 0}, {1, 3, 0}, {-1, 3, 0}}, 9, {0, 4.0 / 3, 0}},
      {CellShape::polygon, {{0, 0, 0}, {3, 0, 0}, {3, 2, 0}, {2, 2, 0}, {2, 3, 0}, {0, 3, 0}}, 8, {1.375, 1.375, 0}},
      {CellShape::tetrahedron, {{0, 0, 0}, {1, 0, 0}, {0, 2, 0}, {0, 0, 3}}, 1, {0.25, 0.5, 0.75}},
      {CellShape::pyramid, {{-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, {-1, 1, 0}, {2, 0, 3}}, 4, {0.5, 0, 0.75}},
      {CellShape::prism, {{0, 0, 0}, {0, 3, 0}, {3, 0, 0}, {0, 0, 2}, {0, 3, 2}, {3, 0, 2}}, 9, {1, 1, 1}},
      {CellShape::hexahedron,
       {{-2, -2, 0}, {2, -2, 0}, {2, 2, 0}, {-2, 2, 0}, {-1, -1, 3}, {1, -1, 3}, {1, 1, 3}, {-1, 1, 3}},
       28,
       {0, 0, 33.0 / 28}}};
}

MeshParts one_cell(CellShape shape, const std::vector<Vec3>& points) {
  MeshParts parts{.dimension = dimension_of(shape), .points = points};
  std::vector<Index> corners(points.size());
  std::iota(corners.begin(), corners.end(), 0);
  parts.add_cell(shape, corners);
  return parts;
}

Mesh one_polyhedron(const std::vector<Vec3>& points, const Ragged<Index>& faces) {
  MeshParts parts{.points = points};
  parts.add_polyhedron(faces);
  return assemble(std::move(parts));
}

TEST(Geometry, GivesTheVolumeAndCentroidOfKnownShapes) {
  for (const KnownCell& cell : known_cells()) {
    SCOPED_TRACE(name_of(cell.shape));
    Mesh mesh;
    EXPECT_EQ(log_of([&] { mesh = assemble(one_cell(cell.shape, cell.corners)); }), "");
    EXPECT_EQ(flaw_of(mesh), "");
    EXPECT_NEAR(mesh.cell_volume[0], cell.volume, round_off);
    EXPECT_LT(norm(mesh.cell_centre[0] - cell.centroid), round_off);
  }
}

TEST(Geometry, LosesNoDigitsFarFromTheOrigin) {
  const Vec3 far{1e9, -1e9, 0};  // The corners stay exact there, and the centroid is good to 1e-7.
  for (KnownCell cell : known_cells()) {
    for (Vec3& corner : cell.corners) corner += far;
    const Mesh mesh = assemble(one_cell(cell.shape, cell.corners));
    EXPECT_NEAR(mesh.cell_volume[0], cell.volume, round_off) << name_of(cell.shape);
    EXPECT_LT(norm(mesh.cell_centre[0] - far - cell.centroid), 1e-6) << name_of(cell.shape);
  }
}

TEST(Geometry, DistortedCellsAreClosedAndFillTheirBox) {
  for (unsigned seed = 0; seed < 25; ++seed) {
    for (const auto& [name, box, mesh] : standard_samples(seed)) {
      SCOPED_TRACE(name);
      EXPECT_EQ(flaw_of(mesh), "");
      const Vec3 size = box.upper - box.lower;
      EXPECT_NEAR(volume_of(mesh), size[0] * size[1] * (box.dimension == 3 ? size[2] : 1), round_off);
      Vec3 moment{};  // About the middle of the box.
      for (Index cell = 0; cell < mesh.cell_count(); ++cell) {
        moment += mesh.cell_volume[cell] * (mesh.cell_centre[cell] - 0.5 * (box.lower + box.upper));
      }
      if (box.dimension == 2) moment[2] = 0;
      EXPECT_LT(norm(moment), round_off);
    }
  }
}

TEST(Geometry, TheCheckNoticesAReversedFace) {
  Mesh mesh = make_box({.cells = {2, 2, 2}});
  std::ranges::reverse(mesh.face_points[1]);
  update_geometry(mesh);
  EXPECT_EQ(flaw_of(mesh), "a cell is not closed");
}

TEST(Geometry, ScalingEqualsMovingThePoints) {
  for (Sample& sample : standard_samples(1)) {
    const Real volume = volume_of(sample.mesh);
    scale(sample.mesh, 0.5);
    Mesh moved = sample.mesh;
    update_geometry(moved);
    EXPECT_EQ(flaw_of(sample.mesh), "");
    EXPECT_NEAR(volume_of(sample.mesh), volume * std::pow(0.5, moved.dimension), round_off);
    EXPECT_LT(norm(sample.mesh.cell_centre.back() - moved.cell_centre.back()), round_off);
    EXPECT_LT(norm(sample.mesh.face_centre.back() - moved.face_centre.back()), round_off);
    EXPECT_THAT(refusal_of([&] { scale(moved, -1); }), HasSubstr("positive factor"));
  }
}

TEST(Assembly, TurnsMirroredCells) {
  for (KnownCell cell : known_cells()) {
    for (Vec3& corner : cell.corners) corner[0] *= -1;
    Mesh mesh;
    EXPECT_THAT(log_of([&] { mesh = assemble(one_cell(cell.shape, cell.corners)); }), HasSubstr("Turned 1"));
    EXPECT_EQ(flaw_of(mesh), "");
    EXPECT_NEAR(mesh.cell_volume[0], cell.volume, round_off) << name_of(cell.shape);
  }
}

TEST(Assembly, RecognisesStandardCellsByTheirFaces) {
  std::mt19937 random(1);
  for (const KnownCell& cell : known_cells()) {
    if (dimension_of(cell.shape) == 2) continue;
    Ragged<Index> faces = assemble(one_cell(cell.shape, cell.corners)).face_points;
    for (int trial = 0; trial < 20; ++trial) {
      const std::span<Index> face = faces[static_cast<Index>(random() % faces.size())];
      std::reverse(face.begin() + 1, face.end());
      std::rotate(face.begin(), face.begin() + 1, face.end());
      const Mesh mesh = one_polyhedron(cell.corners, faces);
      EXPECT_EQ(mesh.cell_shape[0], cell.shape);
      EXPECT_NEAR(mesh.cell_volume[0], cell.volume, round_off);
    }
  }
}

TEST(Assembly, OrientsAConcavePolyhedronThatTouchesItself) {
  // Five of eight cubes. The two in the lower layer share just an edge, which so has four faces.
  const Mesh cubes = make_box({.upper = {2, 2, 2}, .cells = {2, 2, 2}});
  const Ragged<Index> outward = surface_of(cubes, [](Index cell) { return cell == 0 || (cell >= 3 && cell != 6); });
  std::mt19937 random(2);
  for (int trial = 0; trial < 40; ++trial) {
    std::vector<Index> order(outward.size());
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), random);
    Ragged<Index> faces;
    for (const Index face : order) {
      faces.append(outward[face]);
      if (trial % 2 == 1 && random() % 2 == 0) std::ranges::reverse(faces[faces.size() - 1]);
    }
    const Mesh mesh = one_polyhedron(cubes.points, faces);
    EXPECT_EQ(flaw_of(mesh), "");
    EXPECT_NEAR(mesh.cell_volume[0], 5, round_off);
    EXPECT_LT(norm(mesh.cell_centre[0] - Vec3{1.1, 0.9, 1.1}), round_off);
  }
}

TEST(Assembly, RefusesBadCellsWithTheirNumberAndPosition) {
  const auto refusal = [](MeshParts parts) { return refusal_of([&] { assemble(parts); }); };
  EXPECT_THAT(refusal(one_cell(CellShape::tetrahedron, {{0, 0, 0}, {2, 0, 0}, {2, 2, 0}, {0, 2, 0}})),
              HasSubstr("cell 0 (tetrahedron) at (1, 1, 0) is flat"));
  EXPECT_THAT(refusal(one_cell(CellShape::quadrilateral, {{0, 0, 0}, {4, 0, 0}, {1, 1, 0}, {3, 1, 0}})),
              HasSubstr("cell 0 (quadrilateral) at (2, 0.5) is tangled"));
  EXPECT_THAT(refusal(one_cell(CellShape::polygon, {{0, 0, 0}, {1, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}})),
              HasSubstr("has a face without area"));
  EXPECT_THAT(refusal({}), HasSubstr("no cells"));

  MeshParts twice = one_cell(CellShape::triangle, known_cells().front().corners);
  twice.add_cell(CellShape::triangle, std::array{2, 1, 0});
  twice.cell_numbers = {17, 18};
  EXPECT_THAT(refusal(twice), testing::ContainsRegex("cell 1[78] .* overlaps cell 1[78]"));

  const Mesh cube = make_box({});
  Ragged<Index> open;
  for (Index face = 0; face < 5; ++face) open.append(cube.face_points[face]);
  EXPECT_THAT(refusal_of([&] { one_polyhedron(cube.points, open); }), HasSubstr("do not close"));
  MeshParts numbered{.cell_numbers = {17}};
  EXPECT_THAT(refusal_of([&] { numbered.add_polyhedron({}); }), HasSubstr("cell 17 needs at least four faces"));
}

TEST(Assembly, NamesOnlyBoundaryFacesAndSaysSo) {
  MeshParts parts{.dimension = 2, .points = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}}};
  cut_in_two(std::array{0, 1, 2, 3}, 0, parts);
  parts.name_face(parts.add_boundary("floor"), std::array{1, 0});
  parts.name_face(parts.add_boundary("again"), std::array{0, 1});
  parts.name_face(parts.add_boundary("diagonal"), std::array{0, 2});
  parts.name_face(parts.add_boundary("stray"), std::array{1, 3});
  Mesh mesh;
  EXPECT_THAT(log_of([&] { mesh = assemble(parts); }),
              testing::ContainsRegex("'again' are in an earlier.*'diagonal' lie between.*'stray' belong to no cell"));
  EXPECT_EQ(boundary_areas(mesh), (std::map<std::string, Real>{{"floor", 1}, {"unnamed", 3}}));
}

TEST(Box, HasTheGeometryOfItsPointsAndNamesItsSides) {
  for (const int dimension : {2, 3}) {
    const Box box{dimension, {-1, 0, 2}, {1, 3, 2.5}, {4, 5, 3}, {}, {1, 4, 0.5}};
    const Mesh mesh = make_box(box);
    Mesh measured = mesh;
    update_geometry(measured);
    EXPECT_EQ(flaw_of(mesh), "");
    EXPECT_EQ(mesh.cell_count(), dimension == 2 ? 20 : 60);
    for (Index cell = 0; cell < mesh.cell_count(); ++cell) {
      EXPECT_NEAR(mesh.cell_volume[cell], measured.cell_volume[cell], round_off);
      EXPECT_LT(norm(mesh.cell_centre[cell] - measured.cell_centre[cell]), round_off);
    }
    for (Index face = 0; face < mesh.face_count(); ++face) {
      EXPECT_LT(norm(mesh.face_centre[face] - measured.face_centre[face]), round_off);
      if (mesh.neighbour[face] != no_index) continue;
      const std::string& name = mesh.boundary_names[mesh.face_boundary[face]];
      const int axis = name[0] - 'x';
      EXPECT_EQ(mesh.face_centre[face][axis], (name.ends_with("min") ? box.lower : box.upper)[axis]) << name;
    }
  }
}

TEST(Box, GradingIsTheMiddleWidthOverTheEndWidth) {
  for (const Index n : {3, 4, 9, 32}) {
    for (const Real grading : {0.25, 1.0, 20.0}) {
      const std::vector<Real> width =
          make_box({.dimension = 2, .cells = {1, n, 1}, .grading = {1, grading, 1}}).cell_volume;
      EXPECT_NEAR(width[n / 2] / width[0], grading, 1e3 * round_off);  // The thinnest cell is 1e-3 of the box.
      for (Index j = 0; j < n / 2; ++j) {
        EXPECT_NEAR(width[j], width[n - 1 - j], round_off);
        EXPECT_GT((width[j + 1] - width[j]) * (grading - 1), -round_off);
      }
    }
  }
}

TEST(Box, RefusesWhatCannotBeBuilt) {
  const auto refusal = [](const Box& box) { return refusal_of([&] { make_box(box); }); };
  EXPECT_THAT(refusal({.cells = {1, 0, 1}}), HasSubstr("along y, the box needs at least one cell"));
  EXPECT_THAT(refusal({.upper = {1, 1, 0}}), HasSubstr("along z, the box needs 'upper' to be above 'lower'"));
  EXPECT_THAT(refusal({.cells = {4, 1, 1}, .grading = {-2, 1, 1}}), HasSubstr("positive grading"));
  EXPECT_THAT(refusal({.cells = {2, 1, 1}, .grading = {2, 1, 1}}), HasSubstr("at least three cells"));
  EXPECT_THAT(refusal({.cells = {9, 1, 1}, .grading = {1e300, 1, 1}}), HasSubstr("too thin"));
  EXPECT_THAT(refusal({.cells = {2'000'000'000, 2'000'000'000, 2}}), HasSubstr("too many"));
}

Index find_cell(const Mesh& mesh, const Vec3& point) {
  std::vector<Index> cells(mesh.cell_count());
  std::iota(cells.begin(), cells.end(), 0);
  return nearest_cell(mesh, cells, point).cell;
}

TEST(FindCell, FindsEachCellFromPointsInsideIt) {
  for (const Sample& sample : standard_samples(3)) {
    SCOPED_TRACE(sample.name);
    const Mesh& mesh = sample.mesh;
    for (Index cell = 0; cell < mesh.cell_count(); ++cell) {
      EXPECT_EQ(find_cell(mesh, mesh.cell_centre[cell]), cell);
      const Vec3& face = mesh.face_centre[mesh.cell_faces[cell].back()];
      EXPECT_EQ(find_cell(mesh, 0.8 * face + 0.2 * mesh.cell_centre[cell]), cell);
    }
    for (Index point = 0; point < std::ssize(mesh.points); ++point) {
      const Index cell = find_cell(mesh, mesh.points[point]);
      ASSERT_NE(cell, no_index);
      EXPECT_EQ(std::ranges::count(mesh.cell_points[cell], point), 1);
    }
  }
}

TEST(FindCell, ReachesAQuarterOfACellBeyondTheBoundary) {
  const Mesh mesh = make_box({.upper = {2, 1, 1}, .cells = {2, 1, 1}});
  EXPECT_EQ(find_cell(mesh, {2.24, 0.5, 0.5}), 1);
  EXPECT_EQ(find_cell(mesh, {2.26, 0.5, 0.5}), no_index);
  EXPECT_EQ(find_cell(mesh, {2.2, 1.2, 0.5}), no_index);
  EXPECT_EQ(find_cell(mesh, {std::nan(""), 0.5, 0.5}), no_index);
}

TEST(FindCell, TellsAConcaveCellFromTheOneInItsNotch) {
  const Mesh cubes = make_box({.upper = {2, 2, 1}, .cells = {2, 2, 1}});
  MeshParts parts{.points = cubes.points};
  parts.add_polyhedron(surface_of(cubes, [](Index cell) { return cell < 3; }));
  parts.add_cell(CellShape::hexahedron, cubes.cell_points[3]);
  const Mesh mesh = assemble(parts);
  EXPECT_EQ(find_cell(mesh, {1.9, 0.9, 0.5}), 0);
  EXPECT_EQ(find_cell(mesh, {1.1, 1.1, 0.5}), 1);
}

TEST(Facts, MeasureAShearedGrid) {
  Mesh mesh = make_box({.dimension = 2, .upper = {3, 2, 0}, .cells = {3, 2, 1}, .periodic = {true, false, false}});
  const Real angle = std::numbers::pi / 6;
  for (Vec3& point : mesh.points) point[0] += std::tan(angle) * point[1];
  update_geometry(mesh);
  const MeshFacts facts = facts_of(mesh);
  EXPECT_THAT(facts.shapes, ElementsAre(std::pair<const std::string, Index>("quadrilateral", 6)));
  EXPECT_NEAR(facts.volume, 6, round_off);
  EXPECT_NEAR(facts.max_non_orthogonality, 30, round_off);
  EXPECT_NEAR(facts.mean_non_orthogonality, 30, round_off);
  EXPECT_NEAR(facts.max_skewness, 0, round_off);
  EXPECT_NEAR(facts.max_aspect_ratio, 1 / std::cos(angle), round_off);
  EXPECT_TRUE(facts.boundaries[1].periodic && facts.boundaries[1].faces == 2);
  EXPECT_TRUE(!facts.boundaries[2].periodic && facts.boundaries[2].faces == 3);
  EXPECT_EQ(count_regions(mesh), 1);
}

}  // namespace
}  // namespace eddyline
