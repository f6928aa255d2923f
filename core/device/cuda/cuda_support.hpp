/// What plain C++ may call of the CUDA back end.
#pragma once

#include <memory>
#include <string>

#include "core/device/stream_link.hpp"

namespace eddyline {

std::unique_ptr<Device> open_gpu(int number);

LinkSteps nccl_link_steps(Device& device, const Communicator& ranks);

/// The CUDA runtime's reason that `gpu_count` is zero.
std::string why_no_gpu();

}  // namespace eddyline
