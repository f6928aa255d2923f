/// One rank's cells of a mesh and their fields, as a VTU file.
#pragma once

#include <filesystem>
#include <vector>

#include "discretization/incompressible/flow.hpp"
#include "meshes/mesh.hpp"

namespace eddyline {

/// `fields` has a value for each of `cells`. Throws `ComputationError` if the file cannot be written.
void write_vtk_piece(const std::filesystem::path& file, const Mesh& mesh, const std::vector<Index>& cells,
                     const FlowFields& fields);

}  // namespace eddyline
