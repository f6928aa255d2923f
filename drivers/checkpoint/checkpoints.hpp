/// The last checkpoint of an output folder, and the one before it. All calls are collective.
#pragma once

#include "discretization/incompressible/snapshot.hpp"
#include "drivers/results/output_folder.hpp"
#include "drivers/simulation/simulation.hpp"

namespace eddyline {

/// Whenever the job is killed, the folder holds this checkpoint or the one before it, whole.
void store_checkpoint(const OutputFolder& folder, const Snapshot& snapshot, const Simulation& simulation);

/// Throws `InputError` if there is nothing to restart from.
void require_checkpoint(const OutputFolder& folder, const Communicator& communicator);

/// The last checkpoint or, with a warning, the previous one if the last is damaged. A grid that follows the flow
/// becomes the checkpoint's. Throws `InputError`.
Snapshot load_checkpoint(const OutputFolder& folder, Simulation& simulation);

}  // namespace eddyline
