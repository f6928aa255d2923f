/// The reader of each format, and what they share. Points that no cell uses may remain in the result.
#pragma once

#include <filesystem>

#include "meshes/unstructured/assemble.hpp"

namespace eddyline {

Mesh read_gmsh(const std::filesystem::path& file, Real periodic_tolerance);
Mesh read_polymesh(const std::filesystem::path& folder, Real periodic_tolerance);
Mesh read_vtk(const std::filesystem::path& file);

/// If the cells lie in a plane of constant z, moves them to z = 0 and returns true.
[[nodiscard]] bool move_to_plane(MeshParts& parts);

/// Says that this many cells of higher order were read by their corners, if there are any.
void report_curved_cells(Index count);

}  // namespace eddyline
