/// A mesh that was cut into small pieces once, in a file that any number of ranks load in parallel. docs/user/meshes.md
/// describes the format.
#pragma once

#include <cstdint>
#include <filesystem>

#include "meshes/shares/mesh_share.hpp"

namespace eddyline {

constexpr std::uint64_t partition_version = 1;

/// By its name alone.
bool is_partition_file(const std::filesystem::path& file);

/// `scale` is the factor that the mesh has been scaled by. Returns the number of pieces. Throws `ComputationError`.
int write_partition(const std::filesystem::path& file, const Mesh& mesh, Real scale);

/// Collective. The mesh is scaled by `scale`, whatever it was when it was written. All ranks throw `InputError` if the
/// file is missing, damaged, of another kind or of a newer version.
MeshShare read_partition(const std::filesystem::path& file, Real scale, const Communicator& communicator);

}  // namespace eddyline
