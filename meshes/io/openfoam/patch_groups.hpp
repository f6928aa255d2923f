/// The groups that the patches of an OpenFOAM mesh name in `inGroups`.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace eddyline {

/// For each group, the names of its patches that have faces.
using PatchGroups = std::map<std::string, std::vector<std::string>>;

/// Takes a path that `read_mesh` accepts, and reads only the `boundary` file. Other formats have no groups.
PatchGroups read_patch_groups(const std::filesystem::path& mesh);

}  // namespace eddyline
