/// The checkpoints that a run writes and reads: its folder's last two, and one that it starts from. All calls are
/// collective.
#pragma once

#include "discretization/fields/snapshot.hpp"
#include "drivers/io/background_writes.hpp"
#include "drivers/io/output_folder.hpp"
#include "drivers/simulation/simulation.hpp"

namespace eddyline {

/// Begins to write a checkpoint, whose history has been flushed. Whenever the job is killed, the folder holds this one
/// or the one before it, whole. Returns whether fields can be written meanwhile without putting it at risk.
bool store_checkpoint(const OutputFolder& folder, Snapshot snapshot, const Simulation& simulation,
                      BackgroundWrites& writes);

/// Throws `InputError` unless the ranks can write one file there together. It leaves no file.
void require_shared_folder(const OutputFolder& folder, const Communicator& communicator);

/// False, with a warning, if the folder's run was killed or failed before its first checkpoint. Throws `InputError` if
/// there is none for another reason.
bool can_restart(const OutputFolder& folder, const Communicator& communicator);

/// The last checkpoint or, with a warning, the previous one if the last is damaged. A grid that follows the flow
/// becomes the checkpoint's. Throws `InputError`.
Snapshot load_checkpoint(const OutputFolder& folder, Simulation& simulation);

/// From a checkpoint of another grid, sets the initial velocity, and the initial scalar if the file has one and the
/// settings give none. Every rank reads those fields whole. Throws `InputError`.
void start_from(const EarlierRun& run, const Grid& grid, const Communicator& communicator, FlowSettings& settings);

}  // namespace eddyline
