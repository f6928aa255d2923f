/// Whether a grid will fit, before anything is allocated for it.
#pragma once

#include "core/device/device.hpp"
#include "drivers/case/case.hpp"
#include "meshes/cell_budget.hpp"

namespace eddyline {

/// The memory that the ranks have free when it is made, against what a case takes.
class MemoryBudget {
 public:
  /// Collective. Without a device, the case runs on the CPU.
  MemoryBudget(const Case& definition, const Communicator& communicator, const Device* device);

  int ranks() const { return ranks_; }
  /// For cells with that many sides, in the memory that runs out first.
  CellBudget budget(double sides) const {
    return {per_side_.free_bytes, sides * per_side_.bytes_per_cell, per_side_.kind};
  }
  /// Throws `InputError` if they do not fit, or cannot be numbered.
  void require(double cells, double sides, const Place& place) const;

 private:
  int ranks_;
  CellBudget per_side_;
};

}  // namespace eddyline
