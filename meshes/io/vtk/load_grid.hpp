/// Runs VTK's readers so that a bad file ends in an InputError.
#pragma once

#include <vtkSmartPointer.h>
#include <vtkUnstructuredGrid.h>

#include <filesystem>

namespace eddyline {

/// Reads the XML or the legacy format, whichever the file holds.
vtkSmartPointer<vtkUnstructuredGrid> load_grid(const std::filesystem::path& file);

}  // namespace eddyline
