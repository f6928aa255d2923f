#include "drivers/io/result_files.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <fstream>
#include <regex>
#include <utility>

#include "core/error.hpp"
#include "core/log.hpp"
#include "drivers/io/files.hpp"
#include "drivers/io/history.hpp"
#include "drivers/io/run_record.hpp"

namespace eddyline {
namespace {

namespace fs = std::filesystem;

enum class Role { none, checkpoint, history, index, field, derived, record };

bool is_folder_of_images(const OutputFolder& folder, const fs::path& place) {
  static const std::regex state(R"(step-\d{8,18})");
  return place == folder.fields() / place.filename() && std::regex_match(place.filename().string(), state);
}

/// Of the names that every run may write.
Role role_of(const OutputFolder& folder, const fs::path& file) {
  static const std::regex history(R"(history(-until-\d+|-unread-\d+)?\.csv)");
  static const std::regex field(R"(step-\d{8,18}((-\d+|-interface-\d+)?\.vtu|\.pvtu|\.p?vt[ir]|\.vtm))");
  static const std::regex image(R"(step-\d{8,18}-\d+-\d+\.vt[ir])");
  const std::string name = file.filename().string();
  if (file == folder.fields() / name) return std::regex_match(name, field) ? Role::field : Role::none;
  if (is_folder_of_images(folder, file.parent_path())) return std::regex_match(name, image) ? Role::field : Role::none;
  if (file == folder.checkpoint() || file == folder.previous_checkpoint() || file == folder.damaged_checkpoint())
    return Role::checkpoint;
  if (file == folder.field_index() || file == folder.interface_index()) return Role::index;
  if (file == folder.summary() || file == folder.report()) return Role::derived;
  if (file == folder.record()) return Role::record;
  return file == folder.path / name && std::regex_match(name, history) ? Role::history : Role::none;
}

long step_of_field(const fs::path& file) { return std::stol(file.filename().string().substr(5)); }

InputError in_the_way(const fs::path& file) {
  return {{file.string()},
          "no run wrote this, and a result would take its place",
          "move it away, or choose another folder with --output"};
}

/// With room for "previous-N", for the name of a field's piece and for a draft.
void require_short_paths(const OutputFolder& folder, const FileSet& planned) {
  constexpr std::size_t room = 80;
  const long longest_name = pathconf(folder.path.c_str(), _PC_NAME_MAX);
  const auto is_too_long = [&](const fs::path& file) {
    return file.native().size() + room >= PATH_MAX ||
           (longest_name > 0 && std::ssize(draft_of(file).filename().native()) > longest_name);
  };
  if (is_too_long(folder.record()) || std::ranges::any_of(planned, is_too_long))
    throw unusable(folder, std::make_error_code(std::errc::filename_too_long));
}

/// A new subfolder "previous-N".
class Aside {
 public:
  explicit Aside(const OutputFolder& folder) : folder_(folder) {
    for (int number = 1; path_.empty(); ++number) {
      const fs::path subfolder = folder.path / fmt::format("previous-{}", number);
      if (!fs::exists(fs::symlink_status(subfolder)) && fs::create_directory(subfolder)) path_ = subfolder;
    }
  }

  std::string name() const { return path_.string(); }

  void copy(const fs::path& file) const { fs::copy_file(file, place_of(file)); }

  /// For a file that is never changed in place.
  void link(const fs::path& file) const {
    std::error_code error;
    fs::create_hard_link(file, place_of(file), error);
    if (error) copy(file);
  }

  /// A subfolder goes with its last file. If it is a link, perhaps to another disk, it stays.
  void move(const fs::path& file) const {
    std::error_code error;
    fs::rename(file, place_of(file), error);
    if (error == std::errc::cross_device_link) {
      copy(file);
      fs::remove(file, error);
    }
    if (error) throw unusable(folder_, error);
    for (fs::path place = folder_.relative(file).parent_path(); !place.empty(); place = place.parent_path())
      rmdir((folder_.path / place).c_str());
  }

  /// Without the entries whose files are not here.
  void copy_index(const fs::path& index) const {
    const std::regex entry(R"re(file="([^"]{1,99})")re");
    std::ifstream stream(index);
    std::string text;
    std::smatch file;
    for (std::string line; std::getline(stream, line);) {
      if (!std::regex_search(line, file, entry) || fs::exists(path_ / file.str(1))) text += line + '\n';
    }
    if (text.find("<DataSet") != std::string::npos) replace_file(place_of(index), text);
  }

 private:
  fs::path place_of(const fs::path& file) const {
    fs::path place = path_ / folder_.relative(file);
    fs::create_directories(place.parent_path());
    return place;
  }

  const OutputFolder& folder_;
  fs::path path_;
};

template <class Action>
void in_folder(const OutputFolder& folder, const Action& action) {
  try {
    action();
  } catch (const fs::filesystem_error& error) {
    throw unusable(folder, error.code());
  }
}

}  // namespace

/// A folder may have lost its record, as when only some of its files were copied. Its history or summary then shows
/// that a run has used it, and the planned files are taken to be that run's.
ResultFiles::ResultFiles(OutputFolder folder, FileSet planned)
    : folder_(std::move(folder)), planned_(std::move(planned)) {
  require_short_paths(folder_, planned_);
  const std::optional<RunRecord> record = read_run_record(folder_);
  const bool is_of_run = record || has_mark(folder_.history(), "step,time,dt,kinetic_energy,") ||
                         has_mark(folder_.summary(), "\"steps_taken\"");
  FileSet listed = is_of_run && !record ? planned_ : FileSet();
  for (const std::string& name : record.value_or(RunRecord()).files) listed.insert(folder_.path / name);

  FileSet places{folder_.fields()};
  for (const fs::path& file : planned_) places.insert(file.parent_path());
  in_folder(folder_, [&] {
    for (const fs::path& place : places) {
      if (!fs::exists(fs::symlink_status(place))) continue;
      if (!fs::is_directory(place)) throw in_the_way(place);
      if (access(place.c_str(), W_OK) != 0) throw unusable({place}, {errno, std::generic_category()});
    }
    for (const fs::path& place :
         {folder_.path, folder_.fields(), folder_.profiles(), folder_.planes(), folder_.walls(), folder_.slices()}) {
      if (fs::is_directory(place)) add_results_in(place, listed, is_of_run);
    }
  });
}

void ResultFiles::add_results_in(const fs::path& place, const FileSet& listed, bool is_of_run) {
  for (const fs::directory_entry& entry : fs::directory_iterator(place)) {
    const fs::path file = place / entry.path().filename();
    if (is_folder_of_images(folder_, file) && entry.is_directory()) add_results_in(file, listed, is_of_run);
    const fs::path result = file == draft_of(fs::path(file).replace_extension()) ? place / file.stem() : file;
    const Role role = role_of(folder_, result);
    const bool is_own = listed.contains(result) || role == Role::record || (is_of_run && role != Role::none) ||
                        (role == Role::checkpoint && has_mark(file, "mesh_topology"));
    if (is_own && !entry.is_directory()) {
      (result == file ? results_ : drafts_).insert(file);
    } else if (result == file && (role == Role::field ? !is_own : role != Role::none || planned_.contains(file))) {
      throw in_the_way(file);
    }
  }
}

void ResultFiles::remove_drafts() const {
  for (const fs::path& draft : drafts_) fs::remove(draft);
}

void ResultFiles::clear_for_new_run() const {
  in_folder(folder_, [&] {
    remove_drafts();
    // If the job is killed meanwhile, no restart finds a checkpoint without its history, or files without their record.
    std::vector<fs::path> files(results_.begin(), results_.end());
    std::stable_partition(files.begin(), files.end(), [&](const fs::path& file) { return file != folder_.record(); });
    std::stable_partition(files.begin(), files.end(),
                          [&](const fs::path& file) { return role_of(folder_, file) == Role::checkpoint; });
    if (files.empty()) return;
    const Aside aside(folder_);
    for (const fs::path& file : files) aside.move(file);
    log::info("Earlier results were moved to {}", aside.name());
  });
}

void ResultFiles::clear_for_restart(long step, bool keeps_state) const {
  const auto is_later = [&](const fs::path& file) {
    return role_of(folder_, file) == Role::field && step_of_field(file) > step;
  };
  const auto is_stale = [&](const fs::path& file) {
    return role_of(folder_, file) == Role::none && !planned_.contains(file);
  };
  in_folder(folder_, [&] {
    remove_drafts();
    const bool goes_back = last_step_in_history(folder_) > step || std::ranges::any_of(results_, is_later);
    if (!goes_back && !keeps_state && std::ranges::none_of(results_, is_stale)) return;

    const Aside aside(folder_);
    const bool keeps_all = goes_back || keeps_state;
    for (const fs::path& file : results_) {
      const Role role = role_of(folder_, file);
      const bool is_derived = role == Role::derived || role == Role::none;
      if (is_later(file) || is_stale(file) || (keeps_all && is_derived)) aside.move(file);
      if (keeps_all && (role == Role::history || role == Role::record)) aside.copy(file);
    }
    for (const fs::path& index : {folder_.field_index(), folder_.interface_index()}) aside.copy_index(index);
    if (keeps_state) {
      aside.link(fs::exists(folder_.checkpoint()) ? folder_.checkpoint() : folder_.previous_checkpoint());
      log::info("The checkpoint and the results so far are kept in {}", aside.name());
    }
    if (goes_back)
      log::info("The history and the fields after step {} are dropped here, and kept in {}", step, aside.name());
    if (!keeps_all) log::info("Profiles, planes or walls that this run does not write were moved to {}", aside.name());
  });
}

void require_own_report(const OutputFolder& folder) {
  if (holds_other_data(folder.report(), ": Eddyline report</title>"))
    throw InputError({folder.report().string()}, "this is not a run's report, and would be replaced", "move it away");
}

}  // namespace eddyline
