/// The arrays and the files that the VTU pieces of all kinds of grid have in common.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "discretization/fields/flow_fields.hpp"

class vtkUnstructuredGrid;

namespace eddyline {

/// Adds the fields and the cells' numbers to a grid that has those cells, and writes it. Throws `ComputationError`.
void write_vtk_file(const std::filesystem::path& file, const std::vector<GlobalIndex>& cells, const FlowFields& fields,
                    vtkUnstructuredGrid& grid);

/// Polygons, or in 2D lines. Throws `ComputationError`.
void write_vtk_polygons(const std::filesystem::path& file, const Ragged<Vec3>& polygons,
                        const std::vector<NamedField>& fields = {});

/// The text of the PVTU file that joins such pieces. Their names are relative to it, and need no escaping.
std::string join_vtk_pieces(const std::vector<std::string>& pieces, const std::vector<NamedField>& arrays);

}  // namespace eddyline
