#include "drivers/io/vtk_file.hpp"

#include <fmt/core.h>
#include <vtkCellData.h>
#include <vtkDoubleArray.h>
#include <vtkNew.h>
#include <vtkPoints.h>
#include <vtkTypeInt64Array.h>
#include <vtkUnstructuredGrid.h>
#include <vtkXMLUnstructuredGridWriter.h>

#include "drivers/io/files.hpp"

namespace eddyline {
namespace {

/// The grid borrows the values, and only reads them.
template <class Array, class T>
void add_field(const char* name, const std::vector<T>& values, vtkUnstructuredGrid& grid, int components = 1) {
  using Number = typename Array::ValueType;
  static_assert(sizeof(T) == sizeof(Number));
  vtkNew<Array> array;
  array->SetName(name);
  array->SetNumberOfComponents(components);
  array->SetArray(reinterpret_cast<Number*>(const_cast<T*>(values.data())), std::ssize(values), 1);
  grid.GetCellData()->AddArray(array);
}

void add_fields(const std::vector<NamedField>& fields, vtkUnstructuredGrid& grid) {
  for (const NamedField& field : fields)
    add_field<vtkDoubleArray>(field.name.c_str(), field.values, grid, field.components);
}

void write_grid(const std::filesystem::path& file, vtkUnstructuredGrid& grid) {
  vtkObject::GlobalWarningDisplayOff();
  vtkNew<vtkXMLUnstructuredGridWriter> writer;
  writer->SetInputData(&grid);
  writer->SetFileName(file.c_str());
  writer->SetDataModeToAppended();
  writer->EncodeAppendedDataOff();
  writer->SetCompressorTypeToNone();
  writer->SetHeaderTypeToUInt64();
  if (writer->Write() == 0 || writer->GetErrorCode() != 0) throw write_failure(file);
}

}  // namespace

void write_vtk_file(const std::filesystem::path& file, const std::vector<GlobalIndex>& cells, const FlowFields& fields,
                    vtkUnstructuredGrid& grid) {
  add_fields(fields.arrays, grid);
  add_field<vtkTypeInt64Array>("cell", cells, grid);
  write_grid(file, grid);
}

void write_vtk_polygons(const std::filesystem::path& file, const Ragged<Vec3>& polygons,
                        const std::vector<NamedField>& fields) {
  vtkNew<vtkPoints> points;
  points->SetDataTypeToDouble();
  vtkNew<vtkUnstructuredGrid> grid;
  grid->Allocate();
  for (Index polygon = 0; polygon < polygons.size(); ++polygon) {
    std::vector<vtkIdType> corners;
    for (const Vec3& x : polygons[polygon]) corners.push_back(points->InsertNextPoint(x.component));
    grid->InsertNextCell(corners.size() == 2 ? VTK_LINE : VTK_POLYGON, std::ssize(corners), corners.data());
  }
  grid->SetPoints(points);
  add_fields(fields, *grid);
  write_grid(file, *grid);
}

std::string join_vtk_pieces(const std::vector<std::string>& pieces, const std::vector<NamedField>& arrays) {
  std::string text = R"(<?xml version="1.0"?>
<VTKFile type="PUnstructuredGrid" version="1.0">
  <PUnstructuredGrid GhostLevel="0">
    <PPoints>
      <PDataArray type="Float64" Name="Points" NumberOfComponents="3"/>
    </PPoints>
    <PCellData>
)";
  for (const NamedField& array : arrays) {
    text += fmt::format("      <PDataArray type=\"Float64\" Name=\"{}\" NumberOfComponents=\"{}\"/>\n", array.name,
                        array.components);
  }
  text += "      <PDataArray type=\"Int64\" Name=\"cell\"/>\n    </PCellData>\n";
  for (const std::string& piece : pieces) text += fmt::format("    <Piece Source=\"{}\"/>\n", piece);
  return text + "  </PUnstructuredGrid>\n</VTKFile>\n";
}

}  // namespace eddyline
