/// fields.pvd, with two phases also interface.pvd, and the VTK files that they list.
/// Every call that is not `const` is collective.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "discretization/fields/snapshot.hpp"
#include "drivers/io/background_writes.hpp"
#include "drivers/io/output_folder.hpp"
#include "drivers/simulation/results/field_files.hpp"
#include "drivers/simulation/simulation.hpp"

namespace eddyline {

class FieldSeries {
 public:
  FieldSeries(OutputFolder folder, Simulation& simulation);

  /// Lists the flow's present state, unless that is the last one listed. Returns whether it still needs its files.
  bool announce();
  /// What writes them, and adds them to the index.
  BackgroundWrites::Job job_for(std::shared_ptr<const FlowFields> fields);
  /// Writes the index anew, without the states that the user has deleted.
  void renew_index();

  /// Adds the list of states to a snapshot.
  void save(Snapshot& snapshot) const;
  /// Goes back to a snapshot's list. Returns whether that has the flow's present state, but its files are missing.
  bool restore(const Snapshot& snapshot);

 private:
  using State = FieldState;

  /// The layout in which it was written, if it was.
  std::optional<FieldLayout> find_layout(const State& state) const;
  /// The lines of a state in fields.pvd and in interface.pvd, for those of its files that exist.
  std::array<std::string, 2> entries_of(const State& state) const;
  void write_index() const;
  void extend_index(const State& state) const;

  OutputFolder folder_;
  Simulation& simulation_;
  FieldFiles::Format format_;
  std::vector<State> states_;
  bool is_last_pending_ = false;
};

}  // namespace eddyline
