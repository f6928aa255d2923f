/// One rank's leaves of a forest and their fields, as a VTU file of voxels, or of pixels in 2D.
#pragma once

#include <filesystem>

#include "discretization/fields/flow_fields.hpp"
#include "meshes/forest/forest_part.hpp"

namespace eddyline {

/// `fields` has a value for each cell of the own leaves. Returns the number of cells with fluid, which alone are
/// written; if it is zero, there is no file. Throws `ComputationError` if the file cannot be written.
Index write_vtk_block_piece(const std::filesystem::path& file, const ForestShare& share, FlowFields fields);

}  // namespace eddyline
