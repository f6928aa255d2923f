/// Pictures of the fields on planes, in the folder `slices` of a run's results.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>

#include "drivers/grids/grid.hpp"
#include "drivers/io/output_folder.hpp"

namespace eddyline::report {

/// Collective. Each rank sends the root only the values that its pixels show. The root gets the list of planes and
/// pictures that summary.json holds. Throws `ComputationError`.
nlohmann::ordered_json write_slices(const OutputFolder& folder, const Grid& grid, const FlowFields& fields,
                                    const Communicator& communicator);

}  // namespace eddyline::report
