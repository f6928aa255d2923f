#include "drivers/io/output_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <functional>
#include <string_view>
#include <utility>

#include "core/error.hpp"
#include "core/log.hpp"

namespace eddyline {
namespace {

namespace fs = std::filesystem;

InputError unusable(const OutputFolder& folder, const std::error_code& cause) {
  return {
      {folder.path.string()}, "cannot use this folder for results: " + cause.message(), "choose another with --output"};
}

/// The checkpoints come first: if the job is killed while they move, no restart finds one without its history.
std::vector<fs::path> results_in(const OutputFolder& folder) {
  std::vector<fs::path> results{folder.previous_checkpoint(),
                                folder.checkpoint(),
                                folder.damaged_checkpoint(),
                                folder.history(),
                                folder.summary(),
                                folder.report(),
                                folder.slices(),
                                folder.field_index(),
                                folder.interface_index(),
                                folder.fields(),
                                folder.profiles(),
                                folder.planes(),
                                folder.walls()};
  std::erase_if(results, [](const fs::path& result) { return !fs::exists(result); });
  for (const fs::path& entry : fs::directory_iterator(folder.path)) {
    const std::string name = entry.filename().string();
    if (name.starts_with("history-until-") || name.starts_with("history-unread-")) results.push_back(entry);
  }
  return results;
}

fs::path make_next_subfolder(const fs::path& folder) {
  for (int number = 1;; ++number) {
    fs::path subfolder = folder / fmt::format("previous-{}", number);
    if (!fs::exists(subfolder) && fs::create_directory(subfolder)) return subfolder;
  }
}

/// Moves the paths that `find()` lists into a new subfolder, in which they keep their places.
template <class Find>
void put_aside(const OutputFolder& folder, std::string_view what, const Find& find) {
  try {
    const std::vector<fs::path> results = find();
    if (results.empty()) return;
    const fs::path aside = make_next_subfolder(folder.path);
    for (const fs::path& result : results) {
      const fs::path place = aside / result.lexically_relative(folder.path);
      fs::create_directory(place.parent_path());
      fs::rename(result, place);
    }
    log::info("{} were moved to {}", what, aside.string());
  } catch (const fs::filesystem_error& error) {
    throw unusable(folder, error.code());
  }
}

}  // namespace

std::vector<long> OutputFolder::history_breaks() const {
  std::vector<long> steps;
  for (const fs::path& file : fs::directory_iterator(path)) {
    long step = 0;
    const bool has_step = std::sscanf(file.filename().c_str(), "history-until-%ld", &step) == 1;
    if (has_step && file == history_until(step)) steps.push_back(step);
  }
  std::ranges::sort(steps, std::greater());
  return steps;
}

FolderLock::FolderLock(const OutputFolder& folder) : file_(folder.lock()) {
  std::error_code error;
  fs::create_directories(folder.path, error);
  if (error) throw unusable(folder, error);
  descriptor_ = open(file_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor_ < 0) throw unusable(folder, {errno, std::generic_category()});
  // Any other failure means that the file system has no locks.
  if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  close(descriptor_);
  throw InputError({folder.path.string()}, "another run is writing its results here",
                   "wait for it to end, or choose another folder with --output");
}

FolderLock::~FolderLock() {
  unlink(file_.c_str());
  close(descriptor_);
}

void clear_for_new_run(const OutputFolder& folder) {
  put_aside(folder, "Earlier results", [&] { return results_in(folder); });
}

void clear_stale_extracts(const OutputFolder& folder, const FileSet& current) {
  put_aside(folder, "Profiles, planes or walls that this run does not write", [&] {
    std::vector<fs::path> stale;
    for (const auto& [subfolder, ending] :
         {std::pair(folder.profiles(), ".csv"), {folder.planes(), ".vtu"}, {folder.walls(), ".vtu"}}) {
      if (!fs::is_directory(subfolder)) continue;
      for (const fs::path& file : fs::directory_iterator(subfolder)) {
        if (file.extension() == ending && !current.contains(file)) stale.push_back(file);
      }
    }
    return stale;
  });
}

}  // namespace eddyline
