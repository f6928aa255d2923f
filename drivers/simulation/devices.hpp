#pragma once

#include <memory>
#include <string_view>

#include "core/device/device.hpp"
#include "core/parallel/communicator.hpp"

namespace eddyline {

/// Collective. Opens the device of `--device`, and logs which rank has which GPU. "auto" is a GPU if every rank has
/// one, and otherwise the CPU. Throws `InputError`.
std::unique_ptr<Device> choose_device(std::string_view choice, const Communicator& communicator);

}  // namespace eddyline
