#include "drivers/results/vtk_piece.hpp"

#include <fmt/core.h>
#include <vtkCellArray.h>
#include <vtkCellData.h>
#include <vtkCellType.h>
#include <vtkDoubleArray.h>
#include <vtkIdTypeArray.h>
#include <vtkIntArray.h>
#include <vtkNew.h>
#include <vtkPoints.h>
#include <vtkUnsignedCharArray.h>
#include <vtkUnstructuredGrid.h>
#include <vtkXMLUnstructuredGridWriter.h>

#include <span>
#include <type_traits>

#include "drivers/results/files.hpp"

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

/// The grid borrows the values, and only reads them.
template <class Array, class T>
void add_field(const char* name, const std::vector<T>& values, vtkUnstructuredGrid& grid) {
  using Number = typename Array::ValueType;
  constexpr int components = std::is_same_v<T, Vec3> ? 3 : 1;
  static_assert(sizeof(T) == sizeof(Number[components]));
  vtkNew<Array> array;
  array->SetName(name);
  array->SetNumberOfComponents(components);
  array->SetArray(reinterpret_cast<Number*>(const_cast<T*>(values.data())), components * std::ssize(values), 1);
  grid.GetCellData()->AddArray(array);
}

}  // namespace

void write_vtk_piece(const std::filesystem::path& file, const Mesh& mesh, const std::vector<Index>& cells,
                     const FlowFields& fields) {
  vtkNew<vtkUnstructuredGrid> grid;
  set_cells(mesh, cells, *grid);
  add_field<vtkDoubleArray>("velocity", fields.velocity, *grid);
  add_field<vtkDoubleArray>("pressure", fields.pressure, *grid);
  add_field<vtkDoubleArray>("eddy_viscosity", fields.eddy_viscosity, *grid);
  add_field<vtkDoubleArray>("Q", fields.q_criterion, *grid);
  add_field<vtkIntArray>("cell", cells, *grid);

  vtkObject::GlobalWarningDisplayOff();
  vtkNew<vtkXMLUnstructuredGridWriter> writer;
  writer->SetInputData(grid);
  writer->SetFileName(file.c_str());
  writer->SetDataModeToAppended();
  writer->EncodeAppendedDataOff();
  writer->SetCompressorTypeToNone();
  writer->SetHeaderTypeToUInt64();
  if (writer->Write() == 0 || writer->GetErrorCode() != 0) throw write_failure(file);
}

std::string join_vtk_pieces(const std::vector<std::string>& pieces) {
  std::string text = R"(<?xml version="1.0"?>
<VTKFile type="PUnstructuredGrid" version="1.0">
  <PUnstructuredGrid GhostLevel="0">
    <PPoints>
      <PDataArray type="Float64" Name="Points" NumberOfComponents="3"/>
    </PPoints>
    <PCellData>
      <PDataArray type="Float64" Name="velocity" NumberOfComponents="3"/>
      <PDataArray type="Float64" Name="pressure"/>
      <PDataArray type="Float64" Name="eddy_viscosity"/>
      <PDataArray type="Float64" Name="Q"/>
      <PDataArray type="Int32" Name="cell"/>
    </PCellData>
)";
  for (const std::string& piece : pieces) text += fmt::format("    <Piece Source=\"{}\"/>\n", piece);
  return text + "  </PUnstructuredGrid>\n</VTKFile>\n";
}

}  // namespace eddyline
