/// Reads a run's fields back, as ParaView does.
#pragma once

#include <vtkCellData.h>
#include <vtkCompositeDataSet.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkUnstructuredGrid.h>
#include <vtkXMLGenericDataObjectReader.h>

#include "tests/support/program.hpp"

namespace eddyline {

/// The values of an attribute, wherever it stands in an XML text.
inline Words attribute_values(const std::string& xml, const std::string& name) {
  Words values;
  for (std::size_t at = 0; (at = xml.find(name + "=\"", at)) != std::string::npos;) {
    at += name.size() + 2;
    values.push_back(xml.substr(at, xml.find('"', at) - at));
  }
  return values;
}

inline vtkSmartPointer<vtkDataObject> read_data(const std::filesystem::path& file) {
  vtkNew<vtkXMLGenericDataObjectReader> reader;
  reader->SetFileName(file.c_str());
  reader->Update();
  return reader->GetOutput();
}

/// Images and rectilinear grids become a grid of the cells that they show.
inline vtkSmartPointer<vtkUnstructuredGrid> read_grid(const std::filesystem::path& file) {
  const vtkSmartPointer<vtkDataObject> data = read_data(file);
  if (data == nullptr || data->IsA("vtkUnstructuredGrid") != 0) return vtkUnstructuredGrid::SafeDownCast(data);
  auto grid = vtkSmartPointer<vtkUnstructuredGrid>::New();
  vtkNew<vtkPoints> points;
  points->SetDataTypeToDouble();
  grid->SetPoints(points);
  for (vtkDataSet* image : vtkCompositeDataSet::GetDataSets<vtkDataSet>(data)) {
    vtkCellData& from = *image->GetCellData();
    for (int k = grid->GetCellData()->GetNumberOfArrays(); k < from.GetNumberOfArrays(); ++k) {
      const auto array = vtk::TakeSmartPointer(from.GetArray(k)->NewInstance());
      array->SetName(from.GetArrayName(k));
      array->SetNumberOfComponents(from.GetArray(k)->GetNumberOfComponents());
      grid->GetCellData()->AddArray(array);
    }
    for (vtkIdType i = 0; i < image->GetNumberOfCells(); ++i) {
      if (auto* even = vtkImageData::SafeDownCast(image); even != nullptr && even->IsCellVisible(i) == 0) continue;
      vtkCell& cell = *image->GetCell(i);
      std::vector<vtkIdType> corners(cell.GetNumberOfPoints());
      for (int k = 0; vtkIdType & corner : corners) corner = points->InsertNextPoint(cell.GetPoints()->GetPoint(k++));
      grid->InsertNextCell(cell.GetCellType(), std::ssize(corners), corners.data());
      for (int k = 0; k < from.GetNumberOfArrays(); ++k)
        grid->GetCellData()->GetArray(k)->InsertNextTuple(i, from.GetArray(k));
    }
  }
  return grid;
}

inline vtkSmartPointer<vtkUnstructuredGrid> read_last_grid(const std::filesystem::path& output) {
  return read_grid(output / attribute_values(read_text(output / "fields.pvd"), "file").back());
}

}  // namespace eddyline
