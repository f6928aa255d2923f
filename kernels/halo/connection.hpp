/// Links the devices of the ranks, so that their halos and sums take their turn on the streams.
#pragma once

#include "core/device/stream_link.hpp"

namespace eddyline {

/// Either all ranks get a link that has carried an exchange and a sum as MPI does, or none does, and the log says why.
/// The CPU needs none, and a rank that is alone only if it loops back. Call it before anything on the device has a
/// halo. Collective.
void connect_devices(Device& device, const Communicator& ranks);

/// The same by the given steps, which may take that many seconds to open the link.
void connect_devices(Device& device, const Communicator& ranks, const LinkSteps& steps, double patience);

/// Whether the host never waits in a halo exchange or an `all_reduce` among these ranks, so that `Device::record` may
/// hold them. The ranks must then all record, and replay, the same exchanges.
bool is_stream_ordered(const Device& device, const Communicator& ranks);

}  // namespace eddyline
