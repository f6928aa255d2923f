/// The user's own curves.
#pragma once

#include <filesystem>
#include <vector>

#include "drivers/report/plots.hpp"

namespace eddyline::report {

/// Lays each column of a CSV file over the curve of its name, and warns of those that have none. Throws `InputError`
/// if the file cannot be read, if no column has a curve, or if one has several.
void lay_over(const std::filesystem::path& file, std::vector<Plots>& plots);

}  // namespace eddyline::report
