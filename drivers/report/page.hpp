/// report.html: one file without scripts, which needs nothing beside it.
#pragma once

#include <string>
#include <vector>

#include "drivers/report/analysis.hpp"

namespace eddyline::report {

/// For one rank. It shows whatever results the folder holds, also while a run is writing them. Throws `InputError`,
/// before anything is written, if one of those or a reference cannot be used.
void write_page(const OutputFolder& folder, const Analysis& analysis, const std::vector<std::string>& references = {});

}  // namespace eddyline::report
