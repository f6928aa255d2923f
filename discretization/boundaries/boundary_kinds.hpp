/// The values of `boundary.NAME.type`. Each has a file in kinds/, and a place in the list in boundary_kinds.cpp.
#pragma once

#include <optional>
#include <vector>

#include "discretization/boundaries/boundary_condition.hpp"
#include "discretization/input/keys.hpp"

namespace eddyline {

/// `type`, and the keys of all kinds.
std::vector<TableKeys> boundary_keys();

/// Nothing for a periodic boundary, which is no condition but changes the mesh. Refuses the keys of other kinds.
std::optional<BoundaryCondition> read_boundary_condition(const Section& boundary);

}  // namespace eddyline
