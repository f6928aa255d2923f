/// Reads a run's fields back, as ParaView does.
#pragma once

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

inline vtkSmartPointer<vtkUnstructuredGrid> read_grid(const std::filesystem::path& file) {
  vtkNew<vtkXMLGenericDataObjectReader> reader;
  reader->SetFileName(file.c_str());
  reader->Update();
  return vtkUnstructuredGrid::SafeDownCast(reader->GetOutput());
}

inline vtkSmartPointer<vtkUnstructuredGrid> read_last_grid(const std::filesystem::path& output) {
  return read_grid(output / attribute_values(read_text(output / "fields.pvd"), "file").back());
}

}  // namespace eddyline
