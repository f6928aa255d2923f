/// The speeds of the plainest kernels.
#pragma once

#include <algorithm>
#include <vector>

#include "drivers/estimate/machine.hpp"

namespace eddyline {

/// What a machine file takes of several timings: a run gets neither the best of them, nor the one that was disturbed.
inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

enum class Detail {
  quick,  ///< Products count as fast as AXPY, and on the CPU launches of all sizes alike.
  full
};

/// Fills in the costs of a launch, the families' throughput and the host copy, as one rank alone has them.
void time_kernels(Device& device, Detail detail, Machine& machine);

}  // namespace eddyline
