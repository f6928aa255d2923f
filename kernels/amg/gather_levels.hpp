/// Coarse levels have too few rows to be worth a halo exchange among all ranks, and move onto fewer.
#pragma once

#include <vector>

#include "core/device/device.hpp"
#include "kernels/amg/scaled_hierarchy.hpp"

namespace eddyline {

/// How many consecutive ranks give their rows of a coarse level to the first of them: a power of two.
int ranks_merged(double level_rows, int ranks, DeviceKind device);

/// Moves the rows of the coarse levels. Their global numbers stay. Collective.
void gather_levels(DeviceKind device, std::vector<ScaledLevel>& levels);

}  // namespace eddyline
