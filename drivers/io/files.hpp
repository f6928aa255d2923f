/// Writing that a crash or a full disk cannot leave half done. Failures throw `ComputationError`.
#pragma once

#include <filesystem>
#include <functional>
#include <string_view>
#include <vector>

#include "core/error.hpp"

namespace eddyline {

/// "cannot write 'FILE': REASON", with the reason that `errno` gives.
ComputationError write_failure(const std::filesystem::path& file);

/// Whether these bytes are near the start of the file. False if it cannot be read.
bool has_mark(const std::filesystem::path& file, std::string_view mark);
/// Whether there is a file of that name which is not empty, and lacks the mark.
bool holds_other_data(const std::filesystem::path& file, std::string_view mark);

/// What a command writes.
struct OutputKind {
  std::string_view name;  ///< Such as "a partitioned mesh".
  std::string_view mark;  ///< Every such file has it near its start.
};

/// For the option --output, before any work. Throws `InputError` unless it names a file that can be written, is none of
/// the command's inputs, and holds nothing but an earlier output of that kind.
void require_output_file(const std::filesystem::path& file, const OutputKind& kind,
                         const std::vector<std::filesystem::path>& inputs = {});

/// Returns when a file's contents, or a folder's entries, are on the disk.
void sync_to_disk(const std::filesystem::path& path);

/// Where a file is written before it takes its name.
std::filesystem::path draft_of(const std::filesystem::path& file);

/// Removes the draft, if there is one, and throws nothing.
void discard_draft_of(const std::filesystem::path& file);

/// `write` gets the draft, which then takes the file's name unless `write` made none. A failure leaves no draft.
void write_through_draft(const std::filesystem::path& file,
                         const std::function<void(const std::filesystem::path&)>& write);

/// Whether a file is on the disk before it takes its name, so that it also outlasts a loss of power.
enum class Sync { yes, no };

/// Afterwards the file holds either all of `text` or what it held before.
void replace_file(const std::filesystem::path& file, std::string_view text, Sync sync = Sync::yes);

/// Puts `text` before the `ending` of a file, in one write. False if the file does not end so, or cannot take it.
bool insert_before_ending(const std::filesystem::path& file, std::string_view text, std::string_view ending);

}  // namespace eddyline
