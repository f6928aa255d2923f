/// Writes a time loop's history, fields, extracts and checkpoints when they fall due. Fields and checkpoints are copied
/// to the host, and written while the steps go on, so a later call may throw their error. All calls are collective.
#pragma once

#include <memory>
#include <optional>

#include "drivers/io/history.hpp"
#include "drivers/io/output_folder.hpp"
#include "drivers/io/run_record.hpp"
#include "drivers/simulation/results/field_series.hpp"
#include "drivers/simulation/simulation.hpp"
#include "drivers/simulation/time_loop.hpp"

namespace eddyline {

class Recorder {
 public:
  /// The checkpoints hold the root's `record` as it is when they are written.
  Recorder(const OutputFolder& folder, Simulation& simulation, TimeLoop& loop, const RunRecord& record);

  /// Records the first state of a loop that has been started.
  void start();
  /// Takes the results in the folder back to the checkpoint from which the loop has been restored.
  void restart(const Snapshot& snapshot);
  /// After each step. Most of the time it only adds a row to a buffer. The wall time must be the same on all ranks.
  void record_step(double wall_seconds);
  /// Writes a checkpoint of the present step, if the case has checkpoints and there is none.
  void secure();
  /// Records the last state. Its checkpoint comes first, since the fields need more memory and disk.
  void finish();
  /// The same for a run that is interrupted. It gets a checkpoint whatever the case says of those.
  void finish_in_haste();
  /// After either. Returns when all files are whole.
  void complete();
  /// Takes the place of `complete` after a failure, also on some ranks alone. It throws nothing.
  void salvage() { writes_.salvage(); }

  /// After `finish`, the fields that its files share.
  std::shared_ptr<const FlowFields> present_fields();
  /// As `Flow::fields_of`, from those if they are at hand.
  FlowFields present_fields_of(const std::vector<Index>& rows);

 private:
  void open_history();
  void write_fields();
  void write_extracts();
  /// As `store_checkpoint`.
  bool write_checkpoint();

  OutputFolder folder_;
  Simulation& simulation_;
  TimeLoop& loop_;
  const RunRecord& record_;
  const OutputSettings& settings_;
  std::optional<History> history_;  ///< On the root.
  FieldSeries fields_;
  std::shared_ptr<const FlowFields> present_;
  BackgroundWrites writes_;
  Real recorded_time_ = 0;
  long checkpoint_step_ = -1;
  double checkpoint_seconds_ = 0;
};

}  // namespace eddyline
