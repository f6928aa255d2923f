#include "drivers/simulation/checkpoint/checkpoints.hpp"

#include <fmt/core.h>

#include "core/log.hpp"
#include "core/parallel/collective.hpp"
#include "drivers/io/files.hpp"
#include "drivers/io/raw_file.hpp"
#include "drivers/simulation/checkpoint/checkpoint_file.hpp"

namespace eddyline {
namespace {

namespace fs = std::filesystem;

std::string describe_damage(const fs::path& file, const ComputationError& error) {
  return fs::exists(file) ? fmt::format("{} is damaged ({})", file.string(), error.what())
                          : file.string() + " is missing";
}

}  // namespace

bool store_checkpoint(const OutputFolder& folder, Snapshot snapshot, const Simulation& simulation,
                      BackgroundWrites& writes) {
  const Communicator communicator = simulation.communicator();
  const fs::path file = draft_of(folder.checkpoint());
  const auto discard = [folder] { discard_draft_of(folder.checkpoint()); };
  std::shared_ptr<CheckpointDraft> draft;
  try {
    draft = std::make_shared<CheckpointDraft>(file, std::move(snapshot), simulation.grid(), communicator);
  } catch (const std::exception&) {
    discard();
    throw;
  }
  const auto write = [=] {
    if (communicator.is_root()) sync_to_disk(folder.history());
    draft->fill();
  };
  const auto commit = [=] {
    on_root(communicator, [&] {
      if (fs::exists(folder.checkpoint())) fs::rename(folder.checkpoint(), folder.previous_checkpoint());
      fs::rename(file, folder.checkpoint());
      sync_to_disk(folder.path);
    });
  };
  writes.start({WallPhase::checkpoints, write, commit, discard});
  return draft->is_safe_beside_fields();
}

void require_shared_folder(const OutputFolder& folder, const Communicator& communicator) {
  if (communicator.size() == 1) return;
  const fs::path trial = draft_of(folder.previous_checkpoint());
  std::string failure;
  try {
    on_root(communicator, [&] { RawFile(trial, RawFile::Opening::anew).close(); });
    collective_try(communicator, [&] {
      RawFile file(trial, RawFile::Opening::existing);
      file.move_to(communicator.rank());
      file.write(std::string_view("\n"));
      file.close();
    });
  } catch (const ComputationError& error) {
    failure = error.what();
  }
  on_root(communicator, [&] { discard_draft_of(folder.previous_checkpoint()); });
  if (failure.empty()) return;
  throw InputError({folder.path.string()}, "the ranks cannot write a checkpoint here: " + failure,
                   "choose a folder that all nodes share, and that has room, with --output");
}

bool can_restart(const OutputFolder& folder, const Communicator& communicator) {
  bool has_checkpoint = false;
  on_root(communicator, [&] {
    has_checkpoint = folder.has_checkpoint();
    if (has_checkpoint) return;
    if (std::error_code ignored; fs::exists(folder.lock(), ignored))
      return log::warning("the run in {} did not reach its first checkpoint: beginning anew", folder.path.string());
    throw InputError({folder.path.string()}, "there is no checkpoint to restart from",
                     "name the earlier run's folder with --output, or leave --restart out to begin anew");
  });
  return communicator.any(has_checkpoint);
}

Snapshot load_checkpoint(const OutputFolder& folder, Simulation& simulation) {
  const auto read = [&](const fs::path& file) {
    simulation.prepare_for(read_checkpoint_numbers(file, simulation.communicator()));
    return read_checkpoint(file, simulation.grid(), simulation.communicator());
  };
  std::string damage;
  try {
    return read(folder.checkpoint());
  } catch (const ComputationError& error) {
    damage = describe_damage(folder.checkpoint(), error);
  }

  Snapshot snapshot;
  try {
    snapshot = read(folder.previous_checkpoint());
  } catch (const ComputationError& error) {
    throw InputError({}, fmt::format("{}, and {}", damage, describe_damage(folder.previous_checkpoint(), error)),
                     "leave --restart out to begin anew");
  }
  log::warning("{}: restarting from {}", damage, folder.previous_checkpoint().string());
  // Otherwise the next checkpoint would put the damaged file in the place of the good one.
  on_root(simulation.communicator(), [&] {
    if (fs::exists(folder.checkpoint())) fs::rename(folder.checkpoint(), folder.damaged_checkpoint());
  });
  return snapshot;
}

}  // namespace eddyline
