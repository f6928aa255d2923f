#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "drivers/io/files.hpp"

namespace eddyline {

/// A new folder in the working folder, whose disk is the one that is timed. It is removed with all that it holds.
class TrialFolder {
 public:
  /// Throws `InputError`.
  TrialFolder() {
    if (mkdtemp(name_.data()) == nullptr) throw InputError({}, write_failure(std::filesystem::current_path()).what());
  }
  TrialFolder(const TrialFolder&) = delete;
  TrialFolder& operator=(const TrialFolder&) = delete;
  ~TrialFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(name_, ignored);
  }

  std::filesystem::path path() const { return name_; }
  std::filesystem::path operator/(const std::string& name) const { return path() / name; }

 private:
  std::string name_ = "eddyline-job-XXXXXX";
};

}  // namespace eddyline
