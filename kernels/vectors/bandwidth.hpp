#pragma once

#include "core/device/device.hpp"
#include "core/parallel/communicator.hpp"

namespace eddyline {

/// Collective. The bytes a second, read plus written, of all ranks while each copies an array much larger than its
/// caches. The best of several tries, with the system's copy and with a plain loop. It leaves the counters as they
/// were.
double measure_bandwidth(Device& device, const Communicator& communicator);

}  // namespace eddyline
