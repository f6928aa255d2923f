/// What drives a flow: its boundaries and its sources.
#pragma once

#include "core/types.hpp"

namespace eddyline {

struct ForcingScales {
  Real flow = 0;          ///< The mean of what flows in and what flows out through the inflows.
  Real speed = 0;         ///< The largest of a wall or an inflow.
  Real acceleration = 0;  ///< The largest force per unit mass.
};

/// What the forcing of a later time is compared with.
enum class Baseline { rest, present };

}  // namespace eddyline
