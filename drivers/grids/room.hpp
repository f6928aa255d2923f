/// Whether a grid will fit, before anything is allocated for it.
#pragma once

#include "core/device/device.hpp"
#include "drivers/case/case.hpp"
#include "meshes/cell_budget.hpp"

namespace eddyline {

/// Collective. The most ranks that one machine has.
int ranks_per_node(const Communicator& communicator);

/// The memory that the ranks have free when it is made, against what a case takes.
class Room {
 public:
  /// Collective. Without a device, the case runs on the CPU.
  Room(const Case& definition, const Communicator& communicator, const Device* device);

  /// For cells with that many sides, in the memory that runs out first.
  CellBudget budget(double sides) const {
    return {per_side_.free_bytes, sides * per_side_.bytes_per_cell, per_side_.kind};
  }
  /// These throw `InputError`. 32 bits number the sides of each rank's cells.
  void require_indices(double cells, double sides, const Place& place) const;
  void require(double cells, double sides, const Place& place) const;

 private:
  int ranks_;
  CellBudget per_side_;
};

}  // namespace eddyline
