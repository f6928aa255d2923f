/// An unstructured mesh of general polyhedra, or of polygons in the plane z = 0.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/math/tensor.hpp"
#include "core/ragged.hpp"
#include "core/types.hpp"

namespace eddyline {

enum class CellShape : std::uint8_t {
  triangle,
  quadrilateral,
  polygon,
  tetrahedron,
  pyramid,
  prism,
  hexahedron,
  polyhedron
};

/// What was taken from a mesh one cell thick to make it two-dimensional.
struct Flattening {
  struct Patch {
    std::string name;
    Index faces = 0;
  };

  Real thickness = 0;
  std::vector<Patch> patches;  ///< The front and the back.
};

/// Every face of exactly one cell is a boundary face, also after it has been given a periodic twin.
/// In 2D a face is an edge, its area is its length, and a cell's volume is its area.
struct Mesh {
  int dimension = 3;
  std::vector<Vec3> points;

  std::vector<CellShape> cell_shape;
  Ragged<Index>
      cell_points;  ///< Corners in VTK's order, with positive volume. A polyhedron lists its points in any order.
  Ragged<Index> cell_faces;
  std::vector<Vec3> cell_centre;  ///< Centroids.
  std::vector<Real> cell_volume;

  Ragged<Index> face_points;         ///< Anticlockwise seen from outside the owner; in 2D the owner lies on the left.
  std::vector<Index> owner;          ///< The cell that the face's area vector points out of.
  std::vector<Index> neighbour;      ///< `no_index` on a boundary.
  std::vector<Index> face_boundary;  ///< Into `boundary_names`; `no_index` between cells.
  std::vector<Index> twin;           ///< The periodic partner of a boundary face, or `no_index`.
  std::vector<Vec3> face_centre;     ///< Centroids.
  std::vector<Vec3> face_area;       ///< S = A n. The outward ones of a cell sum to zero.

  std::vector<std::string> boundary_names;
  std::vector<int> boundary_numbers;  ///< For each boundary, the number of its group in the file, or 0.

  std::optional<Flattening> flattening;

  /// The position that each cell has in its file, if its reader has put them in another order.
  std::vector<Index> file_positions;

  Index cell_count() const { return static_cast<Index>(cell_shape.size()); }
  Index face_count() const { return static_cast<Index>(owner.size()); }
  /// The number by which results, checkpoints and partitioned meshes know a cell of a whole mesh.
  Index number_of(Index cell) const { return file_positions.empty() ? cell : file_positions[cell]; }

  /// The cell on the other side of one of `cell`'s faces, through a periodic pair too; `no_index` at a true boundary.
  /// In a periodic column one cell thick, it is `cell` itself.
  Index across(Index cell, Index face) const {
    if (neighbour[face] != no_index) return owner[face] == cell ? neighbour[face] : owner[face];
    return twin[face] == no_index ? no_index : owner[twin[face]];
  }

  /// The position of a face among those of a cell.
  int side_of(Index cell, Index face) const {
    return static_cast<int>(std::ranges::find(cell_faces[cell], face) - cell_faces[cell].begin());
  }
};

}  // namespace eddyline
