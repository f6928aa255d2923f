/// Writing that a crash or a full disk cannot leave half done. Failures throw `ComputationError`.
#pragma once

#include <filesystem>
#include <string_view>

#include "core/error.hpp"

namespace eddyline {

/// "cannot write 'FILE': REASON", with the reason that `errno` gives.
ComputationError write_failure(const std::filesystem::path& file);

/// For the option --output, before any work. Throws `InputError` unless it names a file in a folder that exists.
void require_output_file(const std::filesystem::path& file);

/// Returns when a file's contents, or a folder's entries, are on the disk.
void sync_to_disk(const std::filesystem::path& path);

/// Where a file is written before it takes its name.
std::filesystem::path draft_of(const std::filesystem::path& file);

/// Afterwards the file holds either all of `text` or what it held before.
void replace_file(const std::filesystem::path& file, std::string_view text);

}  // namespace eddyline
