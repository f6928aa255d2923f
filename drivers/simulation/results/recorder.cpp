#include "drivers/simulation/results/recorder.hpp"

#include "core/log.hpp"
#include "core/parallel/collective.hpp"
#include "core/wall_phases.hpp"
#include "drivers/simulation/checkpoint/changes.hpp"
#include "drivers/simulation/checkpoint/checkpoints.hpp"
#include "drivers/simulation/results/extracts.hpp"

namespace eddyline {

Recorder::Recorder(const OutputFolder& folder, Simulation& simulation, TimeLoop& loop, const RunRecord& record)
    : folder_(folder),
      simulation_(simulation),
      loop_(loop),
      record_(record),
      settings_(simulation.definition().output),
      fields_(folder, simulation) {}

void Recorder::start() {
  open_history();
  const InPhase phase(WallPhase::fields);
  if (settings_.fields && settings_.every) fields_.write();
}

void Recorder::restart(const Snapshot& snapshot) {
  recorded_time_ = loop_.clock().time;
  checkpoint_step_ = loop_.clock().step;
  log::info("Restarting from step {}, t = {}", checkpoint_step_, recorded_time_);
  if (loop_.is_done()) log::warning("no step is left to take: raise time.end or time.max_steps to go on");

  on_root(simulation_.communicator(), [&] { std::filesystem::remove(folder_.summary()); });
  open_history();
  const InPhase phase(WallPhase::fields);
  if (fields_.restore(snapshot) && settings_.fields) fields_.write();
  const log::Quiet quiet;  // Statistics that begin now have no sample yet.
  write_extracts(folder_, simulation_);
}

void Recorder::record_step(double wall_seconds) {
  if (history_) history_->append(loop_.readings());
  const Real now = loop_.clock().time;
  const Real before = std::exchange(recorded_time_, now);
  if (loop_.is_done()) return;  // The rest is left to `finish`.
  // A checkpoint lists the fields so far, so they come first.
  if (loop_.schedule().fields_fall_due(before, now)) {
    const InPhase phase(WallPhase::fields);
    if (settings_.fields) fields_.write();
    write_extracts(folder_, simulation_);
  }
  const bool is_overdue = wall_seconds - checkpoint_seconds_ > 60 * settings_.checkpoint_minutes;
  if (settings_.checkpoint && (is_overdue || loop_.schedule().checkpoint_falls_due(before, now))) {
    write_checkpoint();
    checkpoint_seconds_ = wall_seconds;
  }
}

void Recorder::finish() {
  const InPhase phase(WallPhase::fields);
  if (settings_.fields) fields_.announce();
  if (settings_.checkpoint && checkpoint_step_ != loop_.clock().step) write_checkpoint();
  on_root(simulation_.communicator(), [&] { history_->sync(); });
  if (settings_.fields) fields_.write();
  fields_.renew_index();
  write_extracts(folder_, simulation_);
}

void Recorder::finish_in_haste() {
  if (checkpoint_step_ != loop_.clock().step) write_checkpoint();
  finish();
}

void Recorder::open_history() {
  on_root(simulation_.communicator(), [&] { history_.emplace(folder_, loop_.readings()); });
}

void Recorder::write_checkpoint() {
  const InPhase phase(WallPhase::checkpoints);
  on_root(simulation_.communicator(), [&] { history_->sync(); });
  Snapshot snapshot = loop_.save();
  fields_.save(snapshot);
  save_record(record_, simulation_.communicator(), snapshot);
  store_checkpoint(folder_, snapshot, simulation_);
  checkpoint_step_ = loop_.clock().step;
}

}  // namespace eddyline
