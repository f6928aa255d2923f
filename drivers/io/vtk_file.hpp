/// Cells and their fields, as VTU files.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "drivers/io/vtk_xml.hpp"
#include "meshes/forest/forest_part.hpp"
#include "meshes/shares/subdomain.hpp"

namespace eddyline {

/// One rank's cells of a mesh. `fields` has a value for each row. Throws `ComputationError` if the file cannot be
/// written.
void write_vtk_piece(const std::filesystem::path& file, const Subdomain& subdomain, const FlowFields& fields,
                     VtkTypes types = {});

/// One rank's leaves, as voxels, or as pixels in 2D.
/// `fields` has a value for each cell of the own leaves. Returns the number of cells with fluid, which alone are
/// written; if it is zero, there is no file. Throws `ComputationError` if the file cannot be written.
Index write_vtk_block_piece(const std::filesystem::path& file, const ForestShare& share, const FlowFields& fields,
                            VtkTypes types = {});

/// Polygons, or in 2D lines, in double precision. Throws `ComputationError`.
void write_vtk_polygons(const std::filesystem::path& file, Ragged<Vec3> polygons,
                        const std::vector<NamedField>& fields = {});

/// The text of the PVTU file that joins such pieces. Their names are relative to it, and need no escaping.
std::string join_vtk_pieces(const std::vector<std::string>& pieces, const FlowFields& fields, VtkTypes types);

}  // namespace eddyline
