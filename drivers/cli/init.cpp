#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "core/parallel/collective.hpp"
#include "core/spelling.hpp"
#include "drivers/cli/commands.hpp"
#include "drivers/examples/example_files.hpp"
#include "drivers/io/files.hpp"

namespace eddyline {
namespace {

/// Each with the first sentence of its comment.
void list_examples() {
  for (const ExampleFile& file : example_files()) {
    if (!file.is_case()) continue;
    const std::string_view line = file.text.substr(2, file.text.find('\n') - 2);
    const std::string_view sentence = line.substr(0, line.find(". "));
    fmt::print("{:16}  {}\n", file.name.stem().string(), sentence.substr(0, sentence.find_last_not_of('.') + 1));
  }
}

std::vector<ExampleFile> files_of_example(const std::string& example) {
  std::vector<ExampleFile> files;
  std::vector<std::string> known;
  for (const ExampleFile& file : example_files()) {
    if (file.name.stem() == std::filesystem::path(lower_case(example)).stem()) files.push_back(file);
    if (file.is_case()) known.push_back(file.name.stem().string());
  }
  if (files.empty())
    throw InputError({}, fmt::format("there is no example '{}'", example), spelling_hint(example, known));
  return files;
}

void create_file(const std::filesystem::path& file, std::string_view text) {
  std::FILE* stream = std::fopen(file.c_str(), "wbx");
  if (stream == nullptr)
    throw InputError({file.string()}, fmt::format("cannot create the file: {}", std::strerror(errno)));
  const bool is_whole = std::fwrite(text.data(), 1, text.size(), stream) == text.size();
  if (std::fclose(stream) != 0 || !is_whole) throw write_failure(file);
}

void copy_example(const std::string& example, const std::filesystem::path& folder) {
  const std::vector<ExampleFile> files = files_of_example(example);
  std::error_code ignored;  // What stands in the way is told when the first file is created.
  for (const ExampleFile& file : files) {
    if (!exists(symlink_status(folder / file.name, ignored))) continue;
    throw InputError({(folder / file.name).string()}, "this file exists, so nothing is copied",
                     "move it away, or choose another folder with --output");
  }
  create_directories(folder, ignored);
  for (const ExampleFile& file : files) {
    create_file(folder / file.name, file.text);
    fmt::print("Wrote {}\n", (folder / file.name).string());
  }
  const std::string stem = files.front().name.stem().string();
  for (const ExampleFile& file : files) {
    if (file.name.extension() == ".geo") fmt::print("Make its mesh in that folder: gmsh -3 {}.geo\n", stem);
  }
  fmt::print("Run it in that folder: eddyline run {}.toml\n", stem);
}

}  // namespace

void init_example(const InitOptions& options, const Communicator& communicator) {
  on_root(communicator,
          [&] { options.example.empty() ? list_examples() : copy_example(options.example, options.output); });
}

}  // namespace eddyline
