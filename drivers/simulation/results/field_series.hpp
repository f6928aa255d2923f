/// fields.pvd, with two phases also interface.pvd, and the VTK files that they list.
/// Every call that is not `const` is collective.
#pragma once

#include <string>
#include <vector>

#include "discretization/fields/snapshot.hpp"
#include "drivers/io/output_folder.hpp"
#include "drivers/simulation/simulation.hpp"

namespace eddyline {

class FieldSeries {
 public:
  FieldSeries(OutputFolder folder, Simulation& simulation) : folder_(std::move(folder)), simulation_(simulation) {}

  /// Adds the flow's present state, unless that is the last one added.
  void write();

  /// Adds the list of states to a snapshot.
  void save(Snapshot& snapshot) const;
  /// Goes back to a snapshot's list, and removes the files of the steps after the flow's present one.
  void restore(const Snapshot& snapshot);

 private:
  struct State {
    long step = 0;
    Real time = 0;
    int ranks = 1;

    std::string stem() const;
    std::string file() const { return stem() + (ranks > 1 ? ".pvtu" : ".vtu"); }
    std::string piece(int rank) const { return ranks > 1 ? stem() + "-" + std::to_string(rank) + ".vtu" : file(); }
    std::string interface(int rank) const { return stem() + "-interface-" + std::to_string(rank) + ".vtu"; }
  };

  bool has_interface() const { return simulation_.problem().settings.phases.has_value(); }
  void write_index() const;
  void remove_files_after(long step) const;

  OutputFolder folder_;
  Simulation& simulation_;
  std::vector<State> states_;
};

}  // namespace eddyline
