/// One rank's cells and their fields, as a VTU file.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "discretization/incompressible/flow.hpp"
#include "meshes/mesh.hpp"

namespace eddyline {

/// `fields` has a value for each of `cells`. Throws `ComputationError` if the file cannot be written.
void write_vtk_piece(const std::filesystem::path& file, const Mesh& mesh, const std::vector<Index>& cells,
                     const FlowFields& fields);

/// The text of the PVTU file that joins such pieces. Their names are relative to it, and need no escaping.
std::string join_vtk_pieces(const std::vector<std::string>& pieces);

}  // namespace eddyline
