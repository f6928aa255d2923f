/// Meshes for tests: boxes of other cells than hexahedra, distortion, and a Gmsh writer.
#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <limits>
#include <random>
#include <vector>

#include "meshes/unstructured/assemble.hpp"
#include "meshes/unstructured/boundaries.hpp"
#include "meshes/unstructured/box.hpp"
#include "meshes/unstructured/geometry.hpp"
#include "meshes/unstructured/polygon.hpp"
#include "meshes/unstructured/topology/shapes.hpp"

namespace eddyline {

/// The box with each cell replaced by what `cut(corners, cell, parts)` adds. Opposite sides must be cut alike.
template <class Cut>
Mesh cut_box(const Box& box, Cut cut) {
  const Mesh grid = make_box(box);
  MeshParts parts{.dimension = box.dimension, .points = grid.points};
  for (Index cell = 0; cell < grid.cell_count(); ++cell) cut(grid.cell_points[cell], cell, parts);
  Mesh mesh = assemble(std::move(parts));

  mesh.boundary_names = grid.boundary_names;
  mesh.boundary_numbers = grid.boundary_numbers;
  for (Index face = 0; face < mesh.face_count(); ++face) {
    if (mesh.neighbour[face] != no_index) continue;
    const Vec3& S = mesh.face_area[face];
    const int axis = std::max({0, 1, 2}, [&](int a, int b) { return std::abs(S[a]) < std::abs(S[b]); });
    mesh.face_boundary[face] = 2 * axis + (S[axis] > 0 ? 1 : 0);
  }
  for (int axis = 0; axis < box.dimension; ++axis) {
    if (box.periodic[axis]) make_periodic(mesh, 2 * axis, 2 * axis + 1);
  }
  return mesh;
}

/// Cuts a quadrilateral into two triangles, or a hexahedron into two prisms, through its corner `first`.
inline void cut_in_two(std::span<const Index> c, int first, MeshParts& parts) {
  for (const int i : {first, first + 2}) {
    const int j = (i + 1) % 4;
    const int k = (i + 2) % 4;
    if (c.size() == 4) {
      parts.add_cell(CellShape::triangle, std::array{c[i], c[j], c[k]});
    } else {
      parts.add_cell(CellShape::prism, std::array{c[i], c[k], c[j], c[i + 4], c[k + 4], c[j + 4]});
    }
  }
}

/// Two triangles a cell, with random diagonals, or six tetrahedra around each cell's main diagonal.
inline Mesh simplex_box(const Box& box, unsigned seed = 1) {
  std::mt19937 random(seed);
  return cut_box(box, [&](std::span<const Index> c, Index, MeshParts& parts) {
    if (box.dimension == 2) return cut_in_two(c, static_cast<int>(random() % 2), parts);
    constexpr std::array ring{1, 2, 3, 7, 4, 5, 1};
    for (int k = 0; k < 6; ++k)
      parts.add_cell(CellShape::tetrahedron, std::array{c[0], c[ring[k]], c[ring[k + 1]], c[6]});
  });
}

/// A chequerboard in x and y of quadrilaterals and pairs of triangles, or of columns of hexahedra and of prisms.
inline Mesh mixed_box(const Box& box) {
  return cut_box(box, [&](std::span<const Index> c, Index cell, MeshParts& parts) {
    const Index i = cell % box.cells[0];
    const Index j = cell / box.cells[0] % box.cells[1];
    if ((i + j) % 2 == 0) return cut_in_two(c, j % 2, parts);
    parts.add_cell(box.dimension == 2 ? CellShape::quadrilateral : CellShape::hexahedron, c);
  });
}

/// The least volume, times the dimension, of the cones from the mean of a standard cell's corners to its faces.
inline Real smallest_cone(const Mesh& mesh, Index cell) {
  const Vec3 middle = Polygon{mesh.points, mesh.cell_points[cell]}.mean();
  Real smallest = std::numeric_limits<Real>::max();
  for_each_face(mesh.cell_shape[cell], mesh.cell_points[cell], [&](std::span<const Index> face) {
    const Polygon polygon{mesh.points, face};
    smallest = std::min(smallest, dot(polygon.mean_from(middle), polygon.area()));
  });
  return smallest;
}

/// For each point the length of its shortest edge, or zero if it is on a boundary.
inline std::vector<Real> room_to_move(const Mesh& mesh) {
  std::vector<Real> room(mesh.points.size(), std::numeric_limits<Real>::max());
  for (Index face = 0; face < mesh.face_count(); ++face) {
    Index previous = mesh.face_points[face].back();
    for (const Index point : mesh.face_points[face]) {
      const Real length = mesh.neighbour[face] == no_index ? 0 : norm(mesh.points[point] - mesh.points[previous]);
      for (const Index end : {previous, point}) room[end] = std::min(room[end], length);
      previous = point;
    }
  }
  return room;
}

/// Moves each interior point of a mesh of standard cells at random, by up to that share of its shortest edge. A move
/// is halved until every cell keeps a quarter of its `smallest_cone`, so none tangles.
inline void jitter(Mesh& mesh, Real fraction_of_edge, unsigned seed) {
  std::vector<std::vector<Index>> cells_at(mesh.points.size());
  std::vector<Real> limit;
  for (Index cell = 0; cell < mesh.cell_count(); ++cell) {
    for (const Index point : mesh.cell_points[cell]) cells_at[point].push_back(cell);
    limit.push_back(smallest_cone(mesh, cell) / 4);
  }
  const auto is_sound = [&](Index cell) { return smallest_cone(mesh, cell) >= limit[cell]; };

  std::mt19937 random(seed);
  std::uniform_real_distribution<Real> uniform(-1, 1);
  const std::vector<Real> room = room_to_move(mesh);
  for (std::size_t point = 0; point < mesh.points.size(); ++point) {
    Vec3 move{};
    do {
      for (int axis = 0; axis < mesh.dimension; ++axis) move[axis] = uniform(random);
    } while (norm(move) > 1);
    const Vec3 start = mesh.points[point];
    for (move *= fraction_of_edge * room[point]; norm(move) > 0; move *= 0.5) {
      mesh.points[point] = start + move;
      if (std::ranges::all_of(cells_at[point], is_sound)) break;
    }
  }
  update_geometry(mesh);
}

/// Writes a mesh of standard cells as MSH 2.2 ASCII. Boundary k is the named group k + 1. Twins are not written.
inline void write_gmsh(const Mesh& mesh, const std::filesystem::path& path) {
  std::ofstream out(path);
  out.precision(17);
  out << "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n" << mesh.boundary_names.size() << '\n';
  for (std::size_t k = 0; k < mesh.boundary_names.size(); ++k) {
    out << mesh.dimension - 1 << ' ' << k + 1 << " \"" << mesh.boundary_names[k] << "\"\n";
  }
  out << "$EndPhysicalNames\n$Nodes\n" << mesh.points.size() << '\n';
  for (std::size_t k = 0; k < mesh.points.size(); ++k) {
    out << k + 1 << ' ' << mesh.points[k][0] << ' ' << mesh.points[k][1] << ' ' << mesh.points[k][2] << '\n';
  }
  out << "$EndNodes\n$Elements\n" << mesh.cell_count() + std::ranges::count(mesh.neighbour, no_index) << '\n';

  Index number = 0;
  const auto write_element = [&](int type, int group, std::span<const Index> points) {
    out << ++number << ' ' << type << " 2 " << group << ' ' << group;
    for (const Index point : points) out << ' ' << point + 1;
    out << '\n';
  };
  for (Index face = 0; face < mesh.face_count(); ++face) {
    if (mesh.neighbour[face] != no_index) continue;
    write_element(mesh.face_points.length(face) - 1, mesh.face_boundary[face] + 1, mesh.face_points[face]);
  }
  constexpr std::array<int, cell_shape_count> gmsh_types{2, 3, 0, 4, 7, 6, 5, 0};
  for (Index cell = 0; cell < mesh.cell_count(); ++cell) {
    std::vector<Index> corners(mesh.cell_points[cell].begin(), mesh.cell_points[cell].end());
    if (mesh.cell_shape[cell] == CellShape::prism) mirror(CellShape::prism, corners);
    write_element(gmsh_types[static_cast<int>(mesh.cell_shape[cell])], 1, corners);
  }
  out << "$EndElements\n";
}

}  // namespace eddyline
