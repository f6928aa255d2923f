#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/log.hpp"
#include "core/spelling.hpp"
#include "drivers/report/plots.hpp"

namespace eddyline::report {
namespace {

/// A curve of ours that a reference can be laid over.
struct Target {
  Chart* chart = nullptr;
  std::size_t curve = 0;
  std::string name;  ///< "car.cd", or for a profile "wake.u".
};

/// "U (m/s)" and "u[m/s]" are "u".
std::string plain_name(const std::string& name) {
  const bool has_unit = name.ends_with(')') || name.ends_with(']');
  std::string plain = lower_case(has_unit ? name.substr(0, name.find_last_of("([")) : name);
  plain.erase(plain.find_last_not_of(' ') + 1);
  return plain;
}

std::string coordinate_of(const Column& column) {
  const std::string plain = plain_name(column.name);
  return plain == "t" && column.name.starts_with('t') ? "time" : plain;  // T is the scalar.
}

/// The curves along that coordinate, or all if it is empty.
std::vector<Target> targets_along(const std::string& coordinate, std::vector<Plots>& plots) {
  std::vector<Target> targets;
  for (Plots& of_file : plots) {
    for (Chart& chart : of_file.charts) {
      if (!coordinate.empty() && chart.x_label != coordinate) continue;
      for (std::size_t i = 0; i < chart.curves.size(); ++i) {
        targets.push_back({&chart, i, (of_file.profile.empty() ? "" : of_file.profile + ".") + chart.curves[i].label});
      }
    }
  }
  return targets;
}

std::vector<std::string> names_of(const std::vector<Target>& targets) {
  std::vector<std::string> names(targets.size());
  std::ranges::transform(targets, names.begin(), &Target::name);
  return names;
}

/// The best matches: the whole name, then the name with the file's before it, then the part after the dot.
std::vector<Target> targets_for(const std::string& column, const std::string& stem,
                                const std::vector<Target>& targets) {
  const std::string plain = plain_name(column);
  const auto rank_of = [&](const Target& target) {
    const std::string name = lower_case(target.name);
    if (target.name == column) return 0;
    if (name == plain) return 1;
    if (name == lower_case(stem) + "." + plain) return 2;
    return name.ends_with("." + plain) ? 3 : 4;
  };
  std::vector<Target> best;
  for (int rank = 0; rank < 4 && best.empty(); ++rank) {
    std::ranges::copy_if(targets, std::back_inserter(best),
                         [&](const Target& target) { return rank_of(target) == rank; });
  }
  return best;
}

}  // namespace

void lay_over(const std::filesystem::path& file, std::vector<Plots>& plots) {
  const Place place{file.string()};
  const Table table = read_table(file);
  if (table.columns.empty() || table.columns.front().values.empty()) throw InputError(place, "the file has no numbers");

  const auto abscissa = std::ranges::find_if(table.columns, [&](const Column& column) {
    return !coordinate_of(column).empty() && !targets_along(coordinate_of(column), plots).empty();
  });
  const bool is_constant = abscissa == table.columns.end();
  if (is_constant && table.columns.front().values.size() > 1) {
    throw InputError(place, "no column is the time, or the coordinate of one of the run's profiles",
                     "name one 'time', or as the first column of a file in the folder 'profiles'");
  }
  const std::vector<Target> targets = targets_along(is_constant ? "" : coordinate_of(*abscissa), plots);

  std::vector<std::string> unused;
  int used = 0;
  for (const Column& column : table.columns) {
    if (column.name.empty() || (!is_constant && &column == &*abscissa)) continue;
    const std::vector<Target> found = targets_for(column.name, file.stem().string(), targets);
    if (found.size() > 1) {
      throw InputError(place, fmt::format("the column '{}' fits several curves", column.name),
                       fmt::format("name it one of: {}", fmt::join(names_of(found), ", ")));
    }
    if (found.empty() || std::ranges::none_of(column.numbers(), [](Real y) { return std::isfinite(y); })) {
      unused.push_back(column.name);
      continue;
    }
    const Target& target = found.front();
    std::string label = file.stem().string();
    if (target.chart->curves.size() > 1) label += ": " + column.name;
    target.chart->references.push_back(
        {{label, is_constant ? std::vector<Real>() : abscissa->numbers(), column.numbers()}, target.curve});
    ++used;
  }
  if (used == 0) {
    throw InputError(place, "no column has numbers and the name of one of the run's curves",
                     spelling_hint(unused.empty() ? "" : unused.front(), names_of(targets)));
  }
  if (!unused.empty()) log::warning("{}: nothing is drawn for '{}'", place.file, fmt::join(unused, "', '"));
}

}  // namespace eddyline::report
