/// The small results that a run keeps at their latest: profiles, planes and walls.
#pragma once

#include "drivers/io/output_folder.hpp"
#include "drivers/simulation/simulation.hpp"

namespace eddyline {

/// Collective. Replaces the files of those that the case asks for, and lists them on the root. Throws
/// `ComputationError`.
FileSet write_extracts(const OutputFolder& folder, Simulation& simulation);

}  // namespace eddyline
