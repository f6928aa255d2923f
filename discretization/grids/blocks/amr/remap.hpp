/// Moves a flow's cells from one forest to another over the same box, on the device.
#pragma once

#include <map>
#include <span>
#include <string>

#include "core/memory/array.hpp"
#include "discretization/fields/cell_array.hpp"
#include "meshes/forest/forest_part.hpp"

namespace eddyline::blocks {

/// Returns the new arrays by their names. A merged cell takes the mean of its parts, and for the velocity the mean by
/// mass. A split one shares out its liquid by a plane, and all else by a limited linear profile. So mass and momentum
/// are kept. `gas_density` is over the liquid's. Collective.
std::map<std::string, Array<Real>> remap(Device& device, const ForestShare& from, const ForestShare& to,
                                         std::span<const CellArray> arrays, Real gas_density,
                                         const Communicator& communicator);

}  // namespace eddyline::blocks
