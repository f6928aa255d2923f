/// Initial fields from a checkpoint of another grid.
#pragma once

#include "core/parallel/communicator.hpp"
#include "drivers/case/case.hpp"

namespace eddyline {

/// Collective. Sets the initial velocity, and the initial scalar if the file has one and the settings give none. Every
/// rank reads those fields whole. Throws `InputError`.
void start_from(const EarlierRun& run, int dimension, const Communicator& communicator, FlowSettings& settings);

}  // namespace eddyline
