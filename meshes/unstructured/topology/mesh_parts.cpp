#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "meshes/unstructured/assemble.hpp"
#include "meshes/unstructured/geometry.hpp"
#include "meshes/unstructured/polygon.hpp"
#include "meshes/unstructured/topology/polyhedron.hpp"
#include "meshes/unstructured/topology/shapes.hpp"

namespace eddyline {
namespace {

void require_known_points(const MeshParts& parts, std::span<const Index> points) {
  for (const Index point : points) {
    if (point >= 0 && static_cast<std::size_t>(point) < parts.points.size()) continue;
    throw InputError({}, fmt::format("point {} is used, but the mesh has {} points", point, parts.points.size()));
  }
}

/// What messages call the cell that is being added.
std::int64_t next_cell(const MeshParts& parts) {
  const std::size_t cell = parts.cell_shape.size();
  return cell < parts.cell_numbers.size() ? parts.cell_numbers[cell] : static_cast<std::int64_t>(cell);
}

bool point_inwards(const std::vector<Vec3>& points, const Ragged<Index>& faces) {
  const Vec3& origin = points[faces.values.front()];
  Real three_volumes = 0;
  for (Index face = 0; face < faces.size(); ++face) {
    const Polygon polygon{points, faces[face]};
    three_volumes += dot(polygon.mean_from(origin), polygon.area());
  }
  return three_volumes < 0;
}

}  // namespace

void MeshParts::add_cell(CellShape shape, std::span<const Index> corners) {
  const auto count = static_cast<int>(corners.size());
  const bool fits = count >= 3 && (shape == CellShape::polygon || count == corner_count(shape));
  if (!fits || dimension_of(shape) != dimension) {
    throw InputError({}, fmt::format("cell {} is a {} with {} points, which a {}D mesh cannot have", next_cell(*this),
                                     name_of(shape), count, dimension));
  }
  require_known_points(*this, corners);
  cell_shape.push_back(shape == CellShape::polygon ? polygon_shape(corners.size()) : shape);
  cell_points.append(corners);
}

void MeshParts::add_polyhedron(const Ragged<Index>& faces) {
  require_known_points(*this, faces.values);
  bool has_volume = faces.size() >= 4;
  for (Index face = 0; face < faces.size(); ++face) has_volume = has_volume && faces.length(face) >= 3;
  if (!has_volume) {
    throw InputError({}, fmt::format("cell {} needs at least four faces of at least three points", next_cell(*this)));
  }
  if (const auto cell = as_standard_cell(faces)) {
    return add_cell(cell->shape, std::span(cell->corners).first(corner_count(cell->shape)));
  }

  std::vector<Index> corners = faces.values;
  std::sort(corners.begin(), corners.end());
  corners.erase(std::unique(corners.begin(), corners.end()), corners.end());
  cell_shape.push_back(CellShape::polyhedron);
  cell_points.append(corners);

  Ragged<Index> outward = faces;
  if (!orient_alike(outward)) {
    throw InputError({}, fmt::format("the faces of {} do not close", describe_cell(cell_points.size() - 1)));
  }
  const bool inwards = point_inwards(points, outward);
  polyhedra.push_back({polyhedron_faces.size(), polyhedron_faces.size() + outward.size()});
  for (Index face = 0; face < outward.size(); ++face) {
    if (inwards) std::reverse(outward[face].begin(), outward[face].end());
    polyhedron_faces.append(outward[face]);
  }
}

Index MeshParts::add_boundary(const std::string& name, int number) {
  const auto boundary = static_cast<Index>(std::ranges::find(boundary_names, name) - boundary_names.begin());
  if (boundary == std::ssize(boundary_names)) {
    boundary_names.push_back(name);
    boundary_numbers.push_back(number);
  }
  return boundary;
}

void MeshParts::name_face(Index boundary, std::span<const Index> face) {
  if (dimension == 2 ? face.size() != 2 : face.size() < 3) {
    throw InputError({}, fmt::format("a face of '{}' has {} points", boundary_names[boundary], face.size()));
  }
  require_known_points(*this, face);
  named_faces.append(face);
  named_face_boundary.push_back(boundary);
}

std::string MeshParts::describe_cell(Index cell) const {
  return cell_text(cell_numbers.empty() ? cell : cell_numbers[cell], cell_shape[cell],
                   Polygon{points, cell_points[cell]}.mean());
}

MeshParts parts_like(const Mesh& mesh) {
  return {.dimension = mesh.dimension,
          .boundary_names = mesh.boundary_names,
          .boundary_numbers = mesh.boundary_numbers,
          .inner_faces = MeshParts::InnerFaces::are_baffles,
          .is_excerpt = true};
}

}  // namespace eddyline
