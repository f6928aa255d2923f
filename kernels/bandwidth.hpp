#pragma once

#include "core/device/device.hpp"

namespace eddyline {

/// The bytes a second, read plus written, at which the device copies an array much larger than its caches.
/// The best of several tries, with the system's copy and with a plain loop. It leaves the counters as they were.
double copy_bandwidth(Device& device);

}  // namespace eddyline
