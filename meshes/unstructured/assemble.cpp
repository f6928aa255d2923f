#include "meshes/unstructured/assemble.hpp"

#include <utility>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/parallel/threaded_lists.hpp"
#include "meshes/unstructured/geometry.hpp"
#include "meshes/unstructured/polygon.hpp"
#include "meshes/unstructured/topology/match_faces.hpp"
#include "meshes/unstructured/topology/shapes.hpp"

namespace eddyline {
namespace {

/// A cell is flat if its volume is below this share of that of a cube with its extent.
constexpr Real flatness = 1e-14;

Real signed_volume(const MeshParts& parts, Index cell) {
  if (parts.cell_shape[cell] == CellShape::tetrahedron)
    return tetrahedron_volume({parts.points, parts.cell_points[cell]});
  const Vec3& origin = parts.points[parts.cell_points[cell].front()];
  Real sum = 0;
  for_each_face(parts.cell_shape[cell], parts.cell_points[cell], [&](std::span<const Index> face) {
    const Polygon polygon{parts.points, face};
    sum += dot(polygon.mean_from(origin), polygon.area());
  });
  return sum / parts.dimension;
}

[[noreturn]] void refuse_cell(const std::string& cell, std::string_view fault) {
  throw InputError({}, fmt::format("{} {}", cell, fault), "repair the mesh there, or make it again");
}

void turn_mirrored_cells(MeshParts& parts) {
  const auto turn = [&](Index cell, Index& turned) {
    if (parts.cell_shape[cell] == CellShape::polyhedron) return;
    if (repeats_a_point(parts.cell_points[cell]))
      refuse_cell(parts.describe_cell(cell), "is collapsed: it has a point twice");
    const Real volume = signed_volume(parts, cell);
    const Real extent = bounds_of(parts.points, parts.cell_points[cell]).longest_side();
    if (!(std::abs(volume) > flatness * square(extent) * (parts.dimension == 3 ? extent : 1))) {
      refuse_cell(parts.describe_cell(cell), "is flat or tangled: it has no volume");
    }
    if (volume > 0) return;
    mirror(parts.cell_shape[cell], parts.cell_points[cell]);
    ++turned;
  };
  const std::vector<Index> counts = in_parts<Index>(parts.cell_points.size(), turn);
  const Index turned = std::reduce(counts.begin(), counts.end());
  if (turned > 0) log::info("Turned {} mirrored cells.", turned);
}

/// Numbers the faces as the cells first meet them, so the owner is the cell with the lower number.
void make_faces(const MeshParts& parts, Ragged<Index> opposite, Mesh& mesh) {
  const Sides sides(parts);
  const Index cells = sides.cell_count();
  const auto is_first = [&](Offset side) { return opposite.values[side] == no_index || opposite.values[side] > side; };
  const auto for_each_own_face = [&](Index cell, const auto& visit) {
    Offset side = opposite.start[cell];
    sides.of(cell, [&](std::span<const Index> points) {
      if (is_first(side)) visit(side, points);
      ++side;
    });
  };
  const auto starts_by = [&](const auto& length_of) {
    return starts_of(cells, [&](Index cell) {
      Offset length = 0;
      for_each_own_face(cell, [&](Offset /*side*/, std::span<const Index> points) { length += length_of(points); });
      return length;
    });
  };
  const std::vector<Offset> first_face = starts_by([](std::span<const Index> /*points*/) { return 1; });
  const std::vector<Offset> first_point = starts_by([](std::span<const Index> points) { return std::ssize(points); });

  for (auto* list : {&mesh.owner, &mesh.neighbour}) assign_on_threads(*list, first_face.back(), no_index);
  assign_on_threads(mesh.face_points.start, first_face.back() + 1);
  assign_on_threads(mesh.face_points.values, first_point.back());
  std::vector<Index>& faces = mesh.cell_faces.values;
  assign_on_threads(faces, opposite.values.size());
  parallel_for(cells, [&](Index cell) {
    auto face = static_cast<Index>(first_face[cell]);
    Offset end = first_point[cell];
    for_each_own_face(cell, [&](Offset side, std::span<const Index> points) {
      for (const Index point : points) mesh.face_points.values[end++] = point;
      mesh.face_points.start[face + 1] = end;
      mesh.owner[face] = cell;
      faces[side] = face++;
    });
  });
  parallel_for(cells, [&](Index cell) {
    for (Offset side = opposite.start[cell]; side < opposite.start[cell + 1]; ++side) {
      if (!is_first(side)) mesh.neighbour[faces[side] = faces[opposite.values[side]]] = cell;
    }
  });
  mesh.cell_faces.start = std::move(opposite.start);
}

/// What became of the faces that were named for one boundary.
struct Tally {
  Index kept = 0;
  Index inner = 0;
  Index taken = 0;
  Index stray = 0;

  void report(const std::string& name) const {
    if (inner > 0) log::warning("{} faces of '{}' lie between cells and stay open to the flow", inner, name);
    if (taken > 0) log::warning("{} faces of '{}' are in an earlier group too, and stay in that one", taken, name);
    if (stray > 0) log::warning("{} faces of '{}' belong to no cell and are left out", stray, name);
  }
};

void name_boundaries(MeshParts& parts, const std::vector<Index>& named_side, Mesh& mesh) {
  const Index unnamed = parts.is_excerpt ? no_index : parts.add_boundary(unnamed_boundary);
  std::vector<Tally> tallies(parts.boundary_names.size());
  assign_on_threads(mesh.face_boundary, mesh.face_count(), no_index);
  for (Index named = 0; named < parts.named_faces.size(); ++named) {
    const Index boundary = parts.named_face_boundary[named];
    const Index face = named_side[named] == no_index ? no_index : mesh.cell_faces.values[named_side[named]];
    if (face == no_index) {
      ++tallies[boundary].stray;
    } else if (mesh.neighbour[face] != no_index) {
      ++tallies[boundary].inner;
    } else if (mesh.face_boundary[face] == no_index) {
      mesh.face_boundary[face] = boundary;
    } else if (mesh.face_boundary[face] != boundary) {
      ++tallies[boundary].taken;
    }
  }
  for (Index face = 0; face < mesh.face_count(); ++face) {
    if (mesh.neighbour[face] != no_index) continue;
    if (mesh.face_boundary[face] == no_index) mesh.face_boundary[face] = unnamed;
    if (mesh.face_boundary[face] != no_index) ++tallies[mesh.face_boundary[face]].kept;
  }

  std::vector<Index> new_number;
  for (std::size_t boundary = 0; boundary < tallies.size(); ++boundary) {
    tallies[boundary].report(parts.boundary_names[boundary]);
    new_number.push_back(static_cast<Index>(mesh.boundary_names.size()));
    if (tallies[boundary].kept == 0 && !parts.is_excerpt) continue;
    mesh.boundary_names.push_back(parts.boundary_names[boundary]);
    mesh.boundary_numbers.push_back(parts.boundary_numbers[boundary]);
  }
  for (Index& boundary : mesh.face_boundary) {
    if (boundary != no_index) boundary = new_number[boundary];
  }
}

void set_twins(const MeshParts& parts, const std::vector<Index>& named_side, Mesh& mesh) {
  const auto boundary_face = [&](Index named) {
    const Index side = named_side[named];
    if (side == no_index || mesh.neighbour[mesh.cell_faces.values[side]] != no_index) {
      throw InputError({}, fmt::format("a periodic face of '{}' is not on the boundary",
                                       parts.boundary_names[parts.named_face_boundary[named]]));
    }
    return mesh.cell_faces.values[side];
  };
  assign_on_threads(mesh.twin, mesh.face_count(), no_index);
  for (const auto& [first, second] : parts.twins) {
    mesh.twin[boundary_face(first)] = boundary_face(second);
    mesh.twin[boundary_face(second)] = boundary_face(first);
  }
}

/// Whether the centroid lies behind every face. A simplex with a volume cannot fail this.
bool surrounds_its_centre(const Mesh& mesh, Index cell) {
  if (mesh.cell_faces.length(cell) == mesh.dimension + 1) return true;
  return std::ranges::all_of(mesh.cell_faces[cell], [&](Index face) {
    return dot(mesh.face_centre[face] - mesh.cell_centre[cell], outward_area(mesh, cell, face)) > 0;
  });
}

/// Standard cells fail the test only when tangled or nearly so. Polygons and polyhedra may just be concave.
void refuse_tangled_cells(const Mesh& mesh, const MeshParts& parts) {
  const auto describe = [&](Index cell) {
    return cell_text(parts.cell_numbers.empty() ? cell : parts.cell_numbers[cell], mesh.cell_shape[cell],
                     Polygon{mesh.points, mesh.cell_points[cell]}.mean());
  };
  const std::vector<Index> concave = collect<Index>(mesh.cell_count(), [&](Index cell, std::vector<Index>& found) {
    if (!(mesh.cell_volume[cell] > 0)) refuse_cell(describe(cell), "is flat or tangled: it has no volume");
    if (surrounds_its_centre(mesh, cell)) return;
    if (corner_count(mesh.cell_shape[cell]) > 0)
      refuse_cell(describe(cell), "is tangled: a face is flat or turned inwards");
    const auto has_area = [&](Index face) { return norm(mesh.face_area[face]) > 0; };
    if (!std::ranges::all_of(mesh.cell_faces[cell], has_area)) refuse_cell(describe(cell), "has a face without area");
    found.push_back(cell);
  });
  if (concave.empty() || parts.is_excerpt) return;
  log::warning("{} cells are so concave that a face looks towards their centre; the first is {}", concave.size(),
               describe(concave.front()));
}

}  // namespace

Mesh assemble(MeshParts parts) {
  if (parts.cell_shape.empty() && !parts.is_excerpt) throw InputError({}, "the mesh has no cells");
  turn_mirrored_cells(parts);
  FaceMatches matches = match_faces(parts);

  Mesh mesh;
  mesh.dimension = parts.dimension;
  make_faces(parts, std::move(matches.opposite), mesh);
  name_boundaries(parts, matches.named_side, mesh);
  set_twins(parts, matches.named_side, mesh);
  mesh.points = std::move(parts.points);
  mesh.cell_shape = std::move(parts.cell_shape);
  mesh.cell_points = std::move(parts.cell_points);
  mesh.file_positions = std::move(parts.file_positions);
  update_geometry(mesh);
  refuse_tangled_cells(mesh, parts);
  return mesh;
}

}  // namespace eddyline
