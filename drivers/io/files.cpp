#include "drivers/io/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>

namespace eddyline {

ComputationError write_failure(const std::filesystem::path& file) {
  return ComputationError(fmt::format("cannot write '{}': {}", file.string(), std::strerror(errno)));
}

bool has_mark(const std::filesystem::path& file, std::string_view mark) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file, ignored)) return false;
  std::string start(1 << 14, '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  return start.find(mark) != std::string::npos;
}

bool holds_other_data(const std::filesystem::path& file, std::string_view mark) {
  return std::filesystem::is_regular_file(file) && !std::filesystem::is_empty(file) && !has_mark(file, mark);
}

void require_output_file(const std::filesystem::path& file, const OutputKind& kind,
                         const std::vector<std::filesystem::path>& inputs) {
  namespace fs = std::filesystem;
  const Place place{"--output"};
  const auto unwritable = [&] { return InputError(place, write_failure(file).what()); };
  if (access(draft_of(file).c_str(), F_OK) != 0 && errno == ENAMETOOLONG) throw unwritable();
  if (fs::is_directory(file)) throw InputError(place, "this is a folder; name the file to write");
  const fs::path folder = fs::absolute(file).parent_path();
  if (!fs::is_directory(folder)) throw InputError(place, fmt::format("there is no folder '{}'", folder.string()));
  if (access((fs::exists(file) ? file : folder).c_str(), W_OK) != 0) throw unwritable();

  std::error_code ignored;
  for (const fs::path& input : inputs) {
    if (!fs::equivalent(file, input, ignored)) continue;
    throw InputError(place, fmt::format("'{}' is an input, and would be overwritten", file.string()),
                     "choose another name");
  }
  if (holds_other_data(file, kind.mark)) {
    throw InputError(place, fmt::format("'{}' is not {}, and would be overwritten", file.string(), kind.name),
                     "choose another name, or remove that file");
  }
}

void sync_to_disk(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY);
  if (descriptor < 0) throw write_failure(path);
  const bool failed = fsync(descriptor) != 0 && errno != EINVAL;  // EINVAL: this file system has nothing to sync.
  close(descriptor);
  if (failed) throw write_failure(path);
}

std::filesystem::path draft_of(const std::filesystem::path& file) { return file.string() + ".part"; }

void discard_draft_of(const std::filesystem::path& file) { unlink(draft_of(file).c_str()); }

void write_through_draft(const std::filesystem::path& file,
                         const std::function<void(const std::filesystem::path&)>& write) {
  const std::filesystem::path draft = draft_of(file);
  try {
    write(draft);
    if (std::filesystem::exists(draft) && std::rename(draft.c_str(), file.c_str()) != 0) throw write_failure(file);
  } catch (const std::exception&) {
    discard_draft_of(file);
    throw;
  }
}

void replace_file(const std::filesystem::path& file, std::string_view text, Sync sync) {
  write_through_draft(file, [&](const std::filesystem::path& draft) {
    std::ofstream stream(draft, std::ios::binary);
    stream << text;
    stream.close();
    if (!stream) throw write_failure(file);
    if (sync == Sync::yes) sync_to_disk(draft);
  });
}

bool insert_before_ending(const std::filesystem::path& file, std::string_view text, std::string_view ending) {
  const int descriptor = open(file.c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor < 0) return false;
  const off_t at = lseek(descriptor, -std::ssize(ending), SEEK_END);
  const auto end_with = [&](std::string_view bytes) {
    return pwrite(descriptor, bytes.data(), bytes.size(), at) == std::ssize(bytes);
  };
  std::string found(ending.size(), '\0');
  const bool ends_so = at >= 0 && pread(descriptor, found.data(), found.size(), at) > 0 && found == ending;
  const bool is_done = ends_so && end_with(std::string(text).append(ending));
  if (ends_so && !is_done && ftruncate(descriptor, at + std::ssize(ending)) == 0) end_with(ending);
  return close(descriptor) == 0 && is_done;
}

}  // namespace eddyline
