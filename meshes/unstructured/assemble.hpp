/// From cells given by their points to a mesh with faces, neighbours and geometry.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "meshes/unstructured/mesh.hpp"

namespace eddyline {

/// The boundary that takes the faces which nothing else names.
inline const std::string unnamed_boundary = "unnamed";

/// Set the dimension and the points, then add cells, boundaries and their faces.
struct MeshParts {
  /// What becomes of a named face with a cell on either side.
  enum class InnerFaces {
    stay_open,   ///< Its name is dropped, with a warning.
    are_baffles  ///< Each side is named, anticlockwise seen from outside its cell, and is a boundary face.
  };

  int dimension = 3;
  std::vector<Vec3> points;

  std::vector<CellShape> cell_shape;
  Ragged<Index> cell_points;
  std::vector<std::int64_t> cell_numbers;  ///< What messages call the cells. If empty, they count from 0.
  std::vector<Index> file_positions;       ///< See `Mesh`.
  Ragged<Index> polyhedron_faces;          ///< Those of all polyhedra in turn, pointing outwards.
  std::vector<Range> polyhedra;            ///< Into `polyhedron_faces`, for each polyhedron among the cells.

  std::vector<std::string> boundary_names;
  std::vector<int> boundary_numbers;
  Ragged<Index> named_faces;
  std::vector<Index> named_face_boundary;
  std::vector<std::array<Index, 2>> twins;  ///< Periodic pairs, as positions in `named_faces`.
  InnerFaces inner_faces = InnerFaces::stay_open;
  /// Whether these are only some cells of a mesh, or none. All boundaries then stay, and a face that nothing names is
  /// in none: the mesh goes on behind it.
  bool is_excerpt = false;

  /// Any shape but a polyhedron, with its corners in VTK's order or the mirror image of that.
  void add_cell(CellShape shape, std::span<const Index> corners);

  /// A cell by its faces, which may turn either way. It becomes a standard cell if it is one.
  void add_polyhedron(const Ragged<Index>& faces);

  /// The position of the boundary of this name, which is made if it is new.
  Index add_boundary(const std::string& name, int number = 0);

  /// Puts the face with these points in a boundary. If it is named twice, the first name holds.
  void name_face(Index boundary, std::span<const Index> face);

  /// Its number, shape and position, for messages.
  std::string describe_cell(Index cell) const;
};

/// An excerpt with the dimension and the boundaries of a mesh, and no cells yet. All its boundary faces must be named.
MeshParts parts_like(const Mesh& mesh);

/// Cells and points keep their order, and each cell has its faces in the order of its shape. Mirrored cells are
/// turned; flat and tangled ones are an InputError. Boundaries that get no face are left out.
Mesh assemble(MeshParts parts);

}  // namespace eddyline
