#pragma once

#include <vector>

#include "core/parallel/communicator.hpp"
#include "drivers/estimate/machine.hpp"

namespace eddyline {

/// Collective; the root's result is the whole one. What needs ranks that the job lacks is assumed, and marked so.
/// `kinds` are those of `mesh_kind` whose steps are timed.
Machine measure_machine(const std::vector<std::string_view>& kinds, Device& device, const Communicator& communicator);

}  // namespace eddyline
