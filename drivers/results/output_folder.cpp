#include "drivers/results/output_folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "core/error.hpp"
#include "core/log.hpp"

namespace eddyline {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> results_in(const OutputFolder& folder) {
  const std::vector<fs::path> names{folder.history(),
                                    folder.summary(),
                                    folder.field_index(),
                                    folder.fields(),
                                    folder.profiles(),
                                    folder.planes(),
                                    folder.walls(),
                                    folder.checkpoint(),
                                    folder.previous_checkpoint(),
                                    folder.damaged_checkpoint(),
                                    folder.interface_index()};
  std::vector<fs::path> results;
  for (const fs::path& entry : fs::directory_iterator(folder.path)) {
    if (std::ranges::count(names, entry) > 0 || entry.filename().string().starts_with("history-until-")) {
      results.push_back(entry);
    }
  }
  return results;
}

fs::path make_next_subfolder(const fs::path& folder) {
  for (int number = 1;; ++number) {
    fs::path subfolder = folder / fmt::format("previous-{}", number);
    if (!fs::exists(subfolder) && fs::create_directory(subfolder)) return subfolder;
  }
}

}  // namespace

void clear_for_new_run(const OutputFolder& folder) {
  try {
    fs::create_directories(folder.path);
    const std::vector<fs::path> results = results_in(folder);
    if (results.empty()) return;
    const fs::path aside = make_next_subfolder(folder.path);
    for (const fs::path& result : results) fs::rename(result, aside / result.filename());
    log::info("Earlier results were moved to {}", aside.string());
  } catch (const fs::filesystem_error& error) {
    throw InputError({folder.path.string()}, "cannot use this folder for results: " + error.code().message(),
                     "choose another with --output");
  }
}

}  // namespace eddyline
