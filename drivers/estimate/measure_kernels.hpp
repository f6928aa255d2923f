#pragma once

#include "drivers/estimate/machine.hpp"

namespace eddyline {

/// What a machine file takes of several timings: a run gets neither the best of them, nor the one that was disturbed.
double median(std::vector<double> values);

/// Fills in the costs of a launch, the families' throughput and the host copy, as one rank alone has them.
void measure_kernels(Device& device, Machine& machine);

}  // namespace eddyline
