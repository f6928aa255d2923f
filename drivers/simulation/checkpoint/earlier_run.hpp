/// Initial fields from a checkpoint of another grid.
#pragma once

#include "core/parallel/communicator.hpp"
#include "drivers/case/case.hpp"
#include "drivers/grids/grid.hpp"

namespace eddyline {

/// Collective. Sets the initial velocity, and the initial scalar if the file has one and the settings give none. Every
/// rank reads those fields whole. Throws `InputError`.
void start_from(const EarlierRun& run, const Grid& grid, const Communicator& communicator, FlowSettings& settings);

}  // namespace eddyline
