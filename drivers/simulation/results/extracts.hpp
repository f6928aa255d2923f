/// The small results that a run keeps at their latest: profiles, planes and walls.
#pragma once

#include <functional>

#include "drivers/io/output_folder.hpp"
#include "drivers/simulation/simulation.hpp"

namespace eddyline {

/// The files of those that the case asks for.
FileSet extract_files(const OutputFolder& folder, const Problem& problem);

/// Collective. Replaces those files. `cells` gives the flow's fields, if planes need them. Throws `ComputationError`.
void write_extracts(const OutputFolder& folder, Simulation& simulation,
                    const std::function<const FlowFields&()>& cells);

}  // namespace eddyline
