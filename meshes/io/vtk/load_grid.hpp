/// Runs VTK's readers so that a bad file ends in an InputError.
#pragma once

#include <vtkSmartPointer.h>
#include <vtkUnstructuredGrid.h>

#include <filesystem>

#include "core/scanner.hpp"

namespace eddyline {

/// VTK's readers believe the counts in a file: they allocate for them, and read past their arrays for them. These
/// checks come first, and throw an InputError.
void check_xml_counts(Scanner& in);
void check_legacy_counts(Scanner& in);

/// Reads the XML or the legacy format, whichever the file holds.
vtkSmartPointer<vtkUnstructuredGrid> load_grid(const std::filesystem::path& file);

}  // namespace eddyline
