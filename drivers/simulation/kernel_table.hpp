/// Where the time of a loop went, over all ranks.
#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "core/device/device.hpp"
#include "core/parallel/communicator.hpp"
#include "drivers/simulation/time_loop.hpp"

namespace eddyline {

struct KernelRow {
  std::string name;
  Family family = Family::axpy;
  long calls = 0;      ///< Of the rank that made the most.
  Cost cost;           ///< Summed over the ranks.
  double seconds = 0;  ///< The mean over the ranks.
};

struct KernelTable {
  std::vector<KernelRow> rows;  ///< The slowest first.
  /// The share of the timed steps' wall time that the kernels of a family took.
  std::map<Family, double> family_shares;
  double seconds = 0;  ///< The loop's wall time.
  long steps = 0;
  GlobalIndex cells = 0;
  double cell_steps = 0;
  double peak_bytes = 0;  ///< Of device memory, summed over the ranks.
  double bandwidth = 0;   ///< From `measure_bandwidth`; zero if that was not called.
};

/// Collective. It leaves `bandwidth` to the caller, who may want to free the device's memory first.
KernelTable tabulate_kernels(Device& device, const LoopTiming& timing, GlobalIndex cells,
                             const Communicator& communicator);

std::string to_text(const KernelTable& table);
/// An object with `kernels` and the totals, as in summary.json.
nlohmann::ordered_json to_json(const KernelTable& table);

}  // namespace eddyline
