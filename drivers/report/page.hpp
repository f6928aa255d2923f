/// report.html, one file without scripts that needs nothing beside it, and the pictures that go into it.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include <functional>
#include "drivers/grids/grid.hpp"
#include "drivers/io/output_folder.hpp"
#include "drivers/report/analysis.hpp"

namespace eddyline::report {

/// Collective.
using FieldsOfRows = std::function<FlowFields(const std::vector<Index>&)>;

/// Pictures of the fields on planes, in the folder `slices` of a run's results.
/// Collective. Each rank sends the root only the values that its pixels show. The root gets the list of planes and
/// pictures that summary.json holds. Throws `ComputationError`.
nlohmann::ordered_json write_slices(const OutputFolder& folder, const Grid& grid, const FieldsOfRows& fields_of,
                                    const Communicator& communicator);

/// All that `write_slices` may write.
FileSet slice_files(const OutputFolder& folder);

/// The plots of a page, as HTML.
struct Figures {
  std::string history;
  std::string profiles;
};

/// For one rank. Of whatever results the folder holds, also while a run is writing them. Throws `InputError` if one of
/// those or a reference cannot be used.
Figures draw_figures(const OutputFolder& folder, const Analysis& analysis,
                     const std::vector<std::string>& references = {});

/// For one rank. Adds what the folder's summary says. Throws `InputError`, before anything is written, if that cannot
/// be used.
void write_page(const OutputFolder& folder, const Analysis& analysis, const Figures& figures);

}  // namespace eddyline::report
