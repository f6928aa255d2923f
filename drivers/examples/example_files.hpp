/// The example cases and their files, which are part of the program.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace eddyline {

/// An example is a case, and the files that share its stem.
struct ExampleFile {
  std::filesystem::path name;
  std::string_view text;

  bool is_case() const { return name.extension() == ".toml"; }
};

std::vector<ExampleFile> example_files();

}  // namespace eddyline
