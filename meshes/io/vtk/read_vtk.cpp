#include <fmt/core.h>
#include <vtkCellArray.h>
#include <vtkCellData.h>
#include <vtkCellType.h>
#include <vtkCellTypes.h>
#include <vtkIdList.h>
#include <vtkIdTypeArray.h>
#include <vtkNew.h>

#include <map>

#include "core/error.hpp"
#include "core/log.hpp"
#include "meshes/io/cell_order.hpp"
#include "meshes/io/formats.hpp"
#include "meshes/io/vtk/load_grid.hpp"
#include "meshes/unstructured/topology/shapes.hpp"

namespace eddyline {
namespace {

struct CellType {
  int dimension;
  CellShape shape{};  ///< Meaningless for points and lines.
};

/// In every type of higher order the corners come first.
CellType cell_type(vtkUnstructuredGrid& grid, vtkIdType cell) {
  const int type = grid.GetCellType(cell);
  // clang-format off
  switch (type) {
    case VTK_EMPTY_CELL: case VTK_VERTEX: case VTK_POLY_VERTEX:
      return {0};
    case VTK_LINE: case VTK_QUADRATIC_EDGE: case VTK_CUBIC_LINE: case VTK_LAGRANGE_CURVE:
      return {1};
    case VTK_TRIANGLE: case VTK_QUADRATIC_TRIANGLE: case VTK_BIQUADRATIC_TRIANGLE: case VTK_LAGRANGE_TRIANGLE:
      return {2, CellShape::triangle};
    case VTK_QUAD: case VTK_PIXEL: case VTK_QUADRATIC_QUAD: case VTK_BIQUADRATIC_QUAD: case VTK_QUADRATIC_LINEAR_QUAD:
    case VTK_LAGRANGE_QUADRILATERAL:
      return {2, CellShape::quadrilateral};
    case VTK_POLYGON:
      return {2, CellShape::polygon};
    case VTK_TETRA: case VTK_QUADRATIC_TETRA: case VTK_LAGRANGE_TETRAHEDRON:
      return {3, CellShape::tetrahedron};
    case VTK_PYRAMID: case VTK_QUADRATIC_PYRAMID: case VTK_TRIQUADRATIC_PYRAMID:
      return {3, CellShape::pyramid};
    case VTK_WEDGE: case VTK_QUADRATIC_WEDGE: case VTK_QUADRATIC_LINEAR_WEDGE: case VTK_BIQUADRATIC_QUADRATIC_WEDGE:
    case VTK_LAGRANGE_WEDGE:
      return {3, CellShape::prism};
    case VTK_HEXAHEDRON: case VTK_VOXEL: case VTK_QUADRATIC_HEXAHEDRON: case VTK_TRIQUADRATIC_HEXAHEDRON:
    case VTK_BIQUADRATIC_QUADRATIC_HEXAHEDRON: case VTK_LAGRANGE_HEXAHEDRON:
      return {3, CellShape::hexahedron};
    case VTK_POLYHEDRON:
      return {3, CellShape::polyhedron};
    default:
      throw InputError({}, fmt::format("cell {} has type {} ({}), which is not supported", cell, type,
                                       vtkCellTypes::GetClassNameFromTypeId(type)));
  }
  // clang-format on
}

/// The faces of a solid that lists a point twice, less those that have shrunk to an edge.
Ragged<Index> faces_of_collapsed(CellShape shape, std::span<const Index> corners) {
  Ragged<Index> faces;
  for_each_face(shape, corners, [&](std::span<const Index> face) {
    std::vector<Index> distinct(face.begin(), face.end());
    distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
    if (distinct.front() == distinct.back()) distinct.pop_back();
    if (distinct.size() >= 3) faces.append(distinct);
  });
  return faces;
}

class GridConverter {
 public:
  explicit GridConverter(vtkUnstructuredGrid& grid) : grid_(grid) {}

  MeshParts convert() && {
    parts_.dimension = 0;
    for (vtkIdType cell = 0; cell < grid_.GetNumberOfCells(); ++cell) {
      parts_.dimension = std::max(parts_.dimension, cell_type(grid_, cell).dimension);
    }
    if (parts_.dimension < 2) throw InputError({}, "the file has no volume or surface cells");
    add_points();
    add_cells();
    require_volume_or_plane("export the volume mesh, and not only its surface", parts_);
    add_boundaries();
    return std::move(parts_);
  }

 private:
  void add_points() {
    parts_.points.resize(grid_.GetNumberOfPoints());
    for (vtkIdType point = 0; point < grid_.GetNumberOfPoints(); ++point) {
      grid_.GetPoint(point, parts_.points[point].component);
      if (!std::isfinite(norm(parts_.points[point])))
        throw InputError({}, fmt::format("point {} is not finite", point));
    }
  }

  Index checked_point(vtkIdType cell, vtkIdType point) const {
    if (point < 0 || point >= std::ssize(parts_.points)) {
      throw InputError(
          {}, fmt::format("cell {} uses point {}, but there are {} points", cell, point, parts_.points.size()));
    }
    return static_cast<Index>(point);
  }

  std::vector<Index> corners_of(vtkIdType cell, const CellType& type) {
    grid_.GetCellPoints(cell, ids_);
    const vtkIdType given = ids_->GetNumberOfIds();
    const vtkIdType count = type.dimension == 1                ? 2
                            : type.shape == CellShape::polygon ? given
                                                               : corner_count(type.shape);
    if (given < count) throw InputError({}, fmt::format("cell {} has {} points, too few for its type", cell, given));
    std::vector<Index> corners(count);
    for (vtkIdType k = 0; k < count; ++k) corners[k] = checked_point(cell, ids_->GetId(k));
    if (grid_.GetCellType(cell) == VTK_PIXEL || grid_.GetCellType(cell) == VTK_VOXEL) {
      for (vtkIdType k = 2; k < count; k += 4) std::swap(corners[k], corners[k + 1]);  // These count row by row.
    }
    return corners;
  }

  /// VTK stores the number of faces, and for each its number of points and the points.
  Ragged<Index> faces_of(vtkIdType cell) const {
    vtkIdTypeArray* stream = grid_.GetFaces();
    vtkIdType at = stream == nullptr ? -1 : grid_.GetFaceLocations()->GetValue(cell);
    const auto next = [&] {
      if (at < 0 || at >= stream->GetNumberOfValues())
        throw InputError({}, fmt::format("polyhedron {} lacks its faces", cell));
      return stream->GetValue(at++);
    };
    Ragged<Index> faces;
    for (vtkIdType faces_left = next(); faces_left > 0; --faces_left) {
      for (vtkIdType points_left = next(); points_left > 0; --points_left)
        faces.values.push_back(checked_point(cell, next()));
      faces.close_list();
    }
    return faces;
  }

  void add_cells() {
    Index curved = 0;
    for (vtkIdType cell = 0; cell < grid_.GetNumberOfCells(); ++cell) {
      const CellType type = cell_type(grid_, cell);
      if (type.dimension != parts_.dimension) continue;
      parts_.cell_numbers.push_back(cell);
      if (type.shape == CellShape::polyhedron) {
        parts_.add_polyhedron(faces_of(cell));
        continue;
      }
      const std::vector<Index> corners = corners_of(cell, type);
      curved += ids_->GetNumberOfIds() > std::ssize(corners);
      if (type.dimension == 3 && repeats_a_point(corners)) {
        parts_.add_polyhedron(faces_of_collapsed(type.shape, corners));
      } else {
        parts_.add_cell(type.shape, corners);
      }
    }
    report_curved_cells(curved);
  }

  /// The array in which meshio or Gmsh keep physical groups, or else the first of integers that is not VTK's own.
  vtkDataArray* group_array() const {
    vtkDataArray* first = nullptr;
    for (int k = 0; k < grid_.GetCellData()->GetNumberOfArrays(); ++k) {
      vtkDataArray* array = grid_.GetCellData()->GetArray(k);
      if (array == nullptr || array->GetName() == nullptr || array->GetNumberOfComponents() != 1 ||
          array->GetNumberOfTuples() != grid_.GetNumberOfCells()) {
        continue;
      }
      const std::string_view name = array->GetName();
      if (name == "gmsh:physical" || name == "CellEntityIds") return array;
      const bool is_integer = array->GetDataType() != VTK_FLOAT && array->GetDataType() != VTK_DOUBLE;
      if (first == nullptr && is_integer && !name.starts_with("vtk")) first = array;
    }
    return first;
  }

  void add_boundaries() {
    vtkDataArray* groups = group_array();
    if (groups == nullptr) return;
    std::map<int, std::vector<vtkIdType>> faces_of_group;
    for (vtkIdType cell = 0; cell < grid_.GetNumberOfCells(); ++cell) {
      const double group = groups->GetComponent(cell, 0);
      if (cell_type(grid_, cell).dimension != parts_.dimension - 1 || !(group >= 0 && group <= VTK_INT_MAX)) continue;
      faces_of_group[static_cast<int>(group)].push_back(cell);
    }
    for (const auto& [group, faces] : faces_of_group) {
      const Index boundary = parts_.add_boundary(std::to_string(group), group);
      for (const vtkIdType cell : faces) parts_.name_face(boundary, corners_of(cell, cell_type(grid_, cell)));
    }
    if (!faces_of_group.empty())
      log::info("Boundaries are named by the values of the cell array '{}'.", groups->GetName());
  }

  vtkUnstructuredGrid& grid_;
  vtkNew<vtkIdList> ids_;  ///< All points of the cell that `corners_of` saw last.
  MeshParts parts_;
};

}  // namespace

Mesh read_vtk(const std::filesystem::path& file) {
  const vtkSmartPointer<vtkUnstructuredGrid> grid = load_grid(file);
  if (grid->GetNumberOfCells() > 0 && !grid->GetCells()->IsValid()) {
    throw InputError({}, "the offsets of the cells do not fit their connectivity");
  }
  return assemble_in_spatial_order(GridConverter(*grid).convert());
}

}  // namespace eddyline
