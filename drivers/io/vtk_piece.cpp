#include "drivers/io/vtk_piece.hpp"

#include <vtkCellArray.h>
#include <vtkCellType.h>
#include <vtkIdTypeArray.h>
#include <vtkNew.h>
#include <vtkPoints.h>
#include <vtkUnsignedCharArray.h>
#include <vtkUnstructuredGrid.h>

#include <span>

#include "drivers/io/vtk_file.hpp"

namespace eddyline {
namespace {

VTKCellType vtk_type(CellShape shape) {
  switch (shape) {
    case CellShape::triangle: return VTK_TRIANGLE;
    case CellShape::quadrilateral: return VTK_QUAD;
    case CellShape::polygon: return VTK_POLYGON;
    case CellShape::tetrahedron: return VTK_TETRA;
    case CellShape::pyramid: return VTK_PYRAMID;
    case CellShape::prism: return VTK_WEDGE;
    case CellShape::hexahedron: return VTK_HEXAHEDRON;
    case CellShape::polyhedron: break;
  }
  return VTK_POLYHEDRON;
}

/// Gives the grid the points that `cells` use, and returns the grid's number for each point of the mesh.
std::vector<Index> set_points(const Mesh& mesh, const std::vector<Index>& cells, vtkUnstructuredGrid& grid) {
  std::vector<Index> number(mesh.points.size(), no_index);
  vtkNew<vtkPoints> points;
  points->SetDataTypeToDouble();
  for (const Index cell : cells) {
    for (const Index point : mesh.cell_points[cell]) {
      if (number[point] == no_index) {
        number[point] = static_cast<Index>(points->InsertNextPoint(mesh.points[point].component));
      }
    }
  }
  grid.SetPoints(points);
  return number;
}

/// The count of a polyhedron's faces; then, for each, the count of its points and those, anticlockwise from outside.
void append_faces(const Mesh& mesh, Index cell, const std::vector<Index>& point_number, vtkIdTypeArray& faces) {
  faces.InsertNextValue(mesh.cell_faces.length(cell));
  for (const Index face : mesh.cell_faces[cell]) {
    const std::span<const Index> points = mesh.face_points[face];
    faces.InsertNextValue(std::ssize(points));
    for (std::size_t i = 0; i < points.size(); ++i) {
      faces.InsertNextValue(point_number[points[mesh.owner[face] == cell ? i : points.size() - 1 - i]]);
    }
  }
}

void set_cells(const Mesh& mesh, const std::vector<Index>& cells, vtkUnstructuredGrid& grid) {
  const std::vector<Index> point_number = set_points(mesh, cells, grid);
  vtkNew<vtkUnsignedCharArray> types;
  vtkNew<vtkIdTypeArray> starts;
  vtkNew<vtkIdTypeArray> corners;
  vtkNew<vtkIdTypeArray> face_starts;
  vtkNew<vtkIdTypeArray> faces;
  starts->InsertNextValue(0);
  for (const Index cell : cells) {
    types->InsertNextValue(vtk_type(mesh.cell_shape[cell]));
    for (const Index point : mesh.cell_points[cell]) corners->InsertNextValue(point_number[point]);
    starts->InsertNextValue(corners->GetNumberOfValues());
    const bool is_polyhedron = mesh.cell_shape[cell] == CellShape::polyhedron;
    face_starts->InsertNextValue(is_polyhedron ? faces->GetNumberOfValues() : -1);
    if (is_polyhedron) append_faces(mesh, cell, point_number, *faces);
  }
  vtkNew<vtkCellArray> connectivity;
  connectivity->SetData(starts, corners);
  const bool has_faces = faces->GetNumberOfValues() > 0;
  grid.SetCells(types, connectivity, has_faces ? face_starts.Get() : nullptr, has_faces ? faces.Get() : nullptr);
}

}  // namespace

void write_vtk_piece(const std::filesystem::path& file, const Subdomain& subdomain, const FlowFields& fields) {
  vtkNew<vtkUnstructuredGrid> grid;
  set_cells(subdomain.mesh, subdomain.cells, *grid);
  std::vector<GlobalIndex> numbers;
  numbers.reserve(subdomain.cells.size());
  for (const Index cell : subdomain.cells) numbers.push_back(subdomain.numbers[cell]);
  write_vtk_file(file, numbers, fields, *grid);
}

}  // namespace eddyline
