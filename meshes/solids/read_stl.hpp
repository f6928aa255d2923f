/// STL files, ASCII and binary.
#pragma once

#include <filesystem>
#include <vector>

#include "meshes/solids/triangle.hpp"

namespace eddyline {

/// Whether the name ends in .stl or .stl.gz, in any letter case.
bool is_stl(const std::filesystem::path& file);

/// The triangles of all its solids, one at least. Stored normals are ignored. Throws `InputError`.
std::vector<Triangle> read_stl(const std::filesystem::path& file);

}  // namespace eddyline
