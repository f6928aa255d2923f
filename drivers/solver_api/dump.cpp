#include "drivers/solver_api/dump.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/text_file.hpp"

namespace eddyline {
namespace {

/// It rises when a reader of the earlier one would misread a dump. New keys and files alone do not raise it.
constexpr int dump_version = 1;

}  // namespace

void write_dump(const Distribution& rows, const CsrMatrix& A, const std::vector<Real>& b, const std::vector<Real>& x,
                const eddyline_stop& stop, const std::filesystem::path& folder) {
  std::vector<Triplets::Entry> entries;
  for (Index row = 0; row < A.rows(); ++row) {
    for (Offset k = A.row_start[row]; k < A.row_start[row + 1]; ++k) {
      entries.push_back({rows.first() + row, A.column_ids[A.column[k]], A.value[k]});
    }
  }
  const Communicator& ranks = rows.communicator();
  const WholeSystem system{
      {rows.total(), rows.total(), deliver_to(0, entries, ranks)}, deliver_to(0, b, ranks), deliver_to(0, x, ranks)};
  if (!ranks.is_root()) return;

  std::filesystem::create_directories(folder);
  write_matrix_market(system.matrix, folder / "matrix.mtx");
  write_market_vector(system.b, folder / "rhs.mtx");
  write_market_vector(system.x, folder / "guess.mtx");
  std::ofstream file(folder / "dump.json");
  file << nlohmann::ordered_json{{"version", dump_version},
                                 {"norm", norm_names.at(stop.norm)},
                                 {"absolute", stop.absolute},
                                 {"relative", stop.relative},
                                 {"min_iterations", stop.min_iterations},
                                 {"max_iterations", stop.max_iterations}}
              .dump(2)
       << std::endl;
  if (!file) throw ComputationError(fmt::format("cannot write {}", (folder / "dump.json").string()));
}

WholeSystem read_dump(const std::filesystem::path& folder) {
  const Place place{(folder / "dump.json").string()};
  if (!std::filesystem::exists(place.file))
    throw InputError({folder.string()}, "the folder is no dumped system: it has no dump.json");
  WholeSystem system;
  try {
    const auto json = nlohmann::ordered_json::parse(read_text_file(place.file));
    const auto count = [&](const char* key) {
      const double value = json.at(key);
      if (value >= 0 && value <= std::numeric_limits<int>::max() && value == std::floor(value))
        return static_cast<int>(value);
      throw InputError(place, fmt::format("'{}' cannot be {}", key, value));
    };
    if (const int version = count("version"); version != dump_version) {
      throw InputError(place, fmt::format("the dump has version {}, and this program reads {}", version, dump_version));
    }
    const std::string norm = json.at("norm");
    const auto number = static_cast<int>(std::find(norm_names.begin(), norm_names.end(), norm) - norm_names.begin());
    if (number == std::ssize(norm_names)) throw InputError(place, fmt::format("there is no norm '{}'", norm));
    system.stop = {sizeof(eddyline_stop), number, count("min_iterations"), count("max_iterations"), json.at("absolute"),
                   json.at("relative")};
  } catch (const nlohmann::json::exception& error) {
    throw InputError(place, error.what());
  }
  system.matrix = read_matrix_market(folder / "matrix.mtx");
  system.b = read_market_vector(folder / "rhs.mtx", system.matrix.rows);
  system.x = read_market_vector(folder / "guess.mtx", system.matrix.rows);
  return system;
}

}  // namespace eddyline
