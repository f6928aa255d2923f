/// One rank's cells of a mesh and their fields, as a VTU file.
#pragma once

#include <filesystem>

#include "discretization/fields/flow_fields.hpp"
#include "meshes/shares/subdomain.hpp"

namespace eddyline {

/// `fields` has a value for each row. Throws `ComputationError` if the file cannot be written.
void write_vtk_piece(const std::filesystem::path& file, const Subdomain& subdomain, const FlowFields& fields);

}  // namespace eddyline
