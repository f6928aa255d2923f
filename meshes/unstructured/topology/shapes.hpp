/// The faces of the standard cells, for corners in VTK's order.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "core/types.hpp"
#include "meshes/unstructured/mesh.hpp"

namespace eddyline {

constexpr int cell_shape_count = 8;

constexpr std::string_view name_of(CellShape shape) {
  constexpr std::array<std::string_view, cell_shape_count> names{
      "triangle", "quadrilateral", "polygon", "tetrahedron", "pyramid", "prism", "hexahedron", "polyhedron"};
  return names[static_cast<int>(shape)];
}

constexpr int dimension_of(CellShape shape) { return shape <= CellShape::polygon ? 2 : 3; }

/// Zero for polygons and polyhedra, which have any number.
constexpr int corner_count(CellShape shape) {
  constexpr std::array<int, cell_shape_count> counts{3, 4, 0, 4, 5, 6, 8, 0};
  return counts[static_cast<int>(shape)];
}

constexpr CellShape polygon_shape(std::size_t corners) {
  return corners == 3 ? CellShape::triangle : corners == 4 ? CellShape::quadrilateral : CellShape::polygon;
}

/// A face of a standard solid: positions among the cell's corners, anticlockwise seen from outside.
struct LocalFace {
  std::size_t size;
  std::array<int, 4> corners;
};

/// Empty for every shape but the four standard solids.
inline std::span<const LocalFace> local_faces(CellShape shape) {
  static constexpr LocalFace tetrahedron[]{{3, {0, 2, 1}}, {3, {0, 1, 3}}, {3, {1, 2, 3}}, {3, {0, 3, 2}}};
  static constexpr LocalFace pyramid[]{
      {4, {0, 3, 2, 1}}, {3, {0, 1, 4}}, {3, {1, 2, 4}}, {3, {2, 3, 4}}, {3, {3, 0, 4}}};
  static constexpr LocalFace prism[]{
      {3, {0, 1, 2}}, {3, {3, 5, 4}}, {4, {0, 3, 4, 1}}, {4, {1, 4, 5, 2}}, {4, {2, 5, 3, 0}}};
  static constexpr LocalFace hexahedron[]{{4, {0, 4, 7, 3}}, {4, {1, 2, 6, 5}}, {4, {0, 1, 5, 4}},
                                          {4, {3, 7, 6, 2}}, {4, {0, 3, 2, 1}}, {4, {4, 5, 6, 7}}};
  switch (shape) {
    case CellShape::tetrahedron: return tetrahedron;
    case CellShape::pyramid: return pyramid;
    case CellShape::prism: return prism;
    case CellShape::hexahedron: return hexahedron;
    default: return {};
  }
}

/// Calls `visit(points)` for each face of a cell that is not a general polyhedron.
template <class Visit>
void for_each_face(CellShape shape, std::span<const Index> corners, Visit&& visit) {
  if (dimension_of(shape) == 2) {
    for (std::size_t k = 0; k < corners.size(); ++k) {
      const std::array<Index, 2> edge{corners[k], corners[k + 1 == corners.size() ? 0 : k + 1]};
      visit(std::span<const Index>(edge));
    }
  }
  for (const LocalFace& face : local_faces(shape)) {
    std::array<Index, 4> points{};
    for (std::size_t k = 0; k < points.size(); ++k) points[k] = corners[face.corners[k]];
    visit(std::span<const Index>(points.data(), face.size));
  }
}

inline bool repeats_a_point(std::span<const Index> corners) {
  for (auto corner = corners.begin(); corner != corners.end(); ++corner) {
    if (std::find(corners.begin(), corner, *corner) != corner) return true;
  }
  return false;
}

/// Reorders the corners so that the cell's volume changes sign.
inline void mirror(CellShape shape, std::span<Index> corners) {
  const bool has_apex = shape == CellShape::tetrahedron || shape == CellShape::pyramid;
  const bool has_top = shape == CellShape::prism || shape == CellShape::hexahedron;
  const std::size_t base = has_top ? corners.size() / 2 : corners.size() - (has_apex ? 1 : 0);
  std::reverse(corners.begin() + 1, corners.begin() + base);
  if (has_top) std::reverse(corners.begin() + base + 1, corners.end());
}

/// A 64-bit hash of a set of points, whatever their order. It is only ever compared among the few sets that share a
/// point, so the chance of one false match in a mesh of a billion faces is about 1e-9.
inline std::uint64_t fingerprint(std::span<const Index> points) {
  std::uint64_t sum = 0;
  for (const Index point : points) {
    std::uint64_t bits = (static_cast<std::uint64_t>(point) + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
    sum += bits ^ (bits >> 27U);
  }
  return sum;
}

}  // namespace eddyline
