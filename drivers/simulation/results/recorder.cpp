#include "drivers/simulation/results/recorder.hpp"

#include "core/log.hpp"
#include "core/parallel/collective.hpp"
#include "core/wall_phases.hpp"
#include "drivers/io/files.hpp"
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
      fields_(folder, simulation),
      writes_(simulation.communicator()) {}

void Recorder::start() {
  open_history();
  if (settings_.every) write_fields();
  present_.reset();
}

void Recorder::restart(const Snapshot& snapshot) {
  recorded_time_ = loop_.clock().time;
  checkpoint_step_ = loop_.clock().step;
  log::info("Restarting from step {}, t = {}", checkpoint_step_, recorded_time_);
  if (loop_.is_done()) log::warning("no step is left to take: raise time.end or time.max_steps to go on");

  on_root(simulation_.communicator(), [&] { std::filesystem::remove(folder_.summary()); });
  open_history();
  if (fields_.restore(snapshot)) write_fields();
  const log::Quiet quiet;  // Statistics that begin now have no sample yet.
  write_extracts();
  present_.reset();
}

void Recorder::record_step(double wall_seconds) {
  if (history_) history_->append(loop_.readings());
  const Real now = loop_.clock().time;
  const Real before = std::exchange(recorded_time_, now);
  writes_.poll();
  if (loop_.is_done()) return;  // The rest is left to `finish`.
  // A checkpoint lists the fields so far, so they come first.
  if (loop_.schedule().fields_fall_due(before, now)) {
    write_fields();
    write_extracts();
    present_.reset();
  }
  const bool is_overdue = wall_seconds - checkpoint_seconds_ > 60 * settings_.checkpoint_minutes;
  if (settings_.checkpoint && (is_overdue || loop_.schedule().checkpoint_falls_due(before, now))) {
    write_checkpoint();
    checkpoint_seconds_ = wall_seconds;
  }
}

void Recorder::secure() {
  if (settings_.checkpoint && checkpoint_step_ != loop_.clock().step) write_checkpoint();
  writes_.complete();
}

void Recorder::finish() {
  if (settings_.fields) fields_.announce();
  if (settings_.checkpoint && checkpoint_step_ != loop_.clock().step && !write_checkpoint()) writes_.complete();
  write_fields();
  write_extracts();
}

void Recorder::finish_in_haste() {
  if (checkpoint_step_ != loop_.clock().step) write_checkpoint();
  writes_.complete();
  finish();
}

void Recorder::complete() {
  present_.reset();
  writes_.complete();
  fields_.renew_index();
  on_root(simulation_.communicator(), [&] {
    history_->flush();
    sync_to_disk(folder_.history());
  });
}

std::shared_ptr<const FlowFields> Recorder::present_fields() {
  if (!present_) present_ = std::make_shared<FlowFields>(simulation_.flow().fields());
  return present_;
}

FlowFields Recorder::present_fields_of(const std::vector<Index>& rows) {
  return present_ ? present_->of_rows(rows) : simulation_.flow().fields_of(rows);
}

void Recorder::open_history() {
  on_root(simulation_.communicator(), [&] { history_.emplace(folder_, loop_.readings()); });
}

/// Only one state is under way at a time, here and in a checkpoint, which bounds the memory.
void Recorder::write_fields() {
  if (!settings_.fields || !fields_.announce()) return;
  const InPhase phase(WallPhase::fields);
  writes_.complete(WallPhase::fields);
  writes_.start(fields_.job_for(present_fields()));
}

void Recorder::write_extracts() {
  const InPhase phase(WallPhase::fields);
  eddyline::write_extracts(folder_, simulation_, [&]() -> const FlowFields& { return *present_fields(); });
}

bool Recorder::write_checkpoint() {
  const InPhase phase(WallPhase::checkpoints);
  writes_.complete(WallPhase::checkpoints);
  on_root(simulation_.communicator(), [&] { history_->flush(); });
  Snapshot snapshot = loop_.save();
  fields_.save(snapshot);
  save_record(record_, simulation_.communicator(), snapshot);
  checkpoint_step_ = loop_.clock().step;
  return store_checkpoint(folder_, std::move(snapshot), simulation_, writes_);
}

}  // namespace eddyline
