#include "drivers/io/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>

namespace eddyline {

ComputationError write_failure(const std::filesystem::path& file) {
  return ComputationError(fmt::format("cannot write '{}': {}", file.string(), std::strerror(errno)));
}

void require_output_file(const std::filesystem::path& file) {
  namespace fs = std::filesystem;
  if (fs::is_directory(file)) throw InputError({"--output"}, "this is a folder; name the file to write");
  if (const fs::path folder = fs::absolute(file).parent_path(); !fs::is_directory(folder)) {
    throw InputError({"--output"}, fmt::format("there is no folder '{}'", folder.string()));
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

void replace_file(const std::filesystem::path& file, std::string_view text) {
  const std::filesystem::path draft = draft_of(file);
  std::ofstream stream(draft, std::ios::binary);
  stream << text;
  stream.close();
  if (!stream) throw write_failure(file);
  sync_to_disk(draft);
  std::filesystem::rename(draft, file);
}

}  // namespace eddyline
