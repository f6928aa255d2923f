#pragma once

#include "core/type_list.hpp"
#include "discretization/monitors/kinds.inc"

namespace eddyline {

/// In the order of their columns.
using MonitorKinds = TypeList<EnergyBudget, ScalarBalance, Forces, PointProbes>;

}  // namespace eddyline
