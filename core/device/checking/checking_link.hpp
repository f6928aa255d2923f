#pragma once

#include "core/device/stream_link.hpp"

namespace eddyline {

/// NCCL's rules through MPI, for the checking device: what a rank receives arrives only when it waits for the stream.
LinkSteps checking_link_steps(Device& device, const Communicator& ranks);

}  // namespace eddyline
