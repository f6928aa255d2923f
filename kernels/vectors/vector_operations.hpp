/// AXPY and DOT as plain calls, for code that is not itself compiled for speed.
#pragma once

#include "core/device/device.hpp"
#include "core/memory/view.hpp"
#include "core/parallel/communicator.hpp"

namespace eddyline {

/// y += a x
void axpy(Device& device, Range rows, Real a, View<const Real> x, View<Real> y);

/// Queues x . y, and leaves it with the device.
void queue_dot(Device& device, Range rows, View<const Real> x, View<const Real> y);
/// Waits for that, and sums it over the ranks.
Real fetch_dot(Device& device, const Communicator& communicator, Range rows);

/// x . y, over the rows of all ranks.
Real dot(Device& device, const Communicator& communicator, Range rows, View<const Real> x, View<const Real> y);

}  // namespace eddyline
