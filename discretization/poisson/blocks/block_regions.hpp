#pragma once

#include "discretization/poisson/blocks/block_system.hpp"
#include "kernels/krylov/null_space.hpp"

namespace eddyline::blocks {

/// The parts of the fluid that reach no fixed face. A cell without an open face is in none. Collective.
SingularRegions find_singular_regions(const LeafTopology& topology, const BlockSystem& system,
                                      const FaceCoefficients& two_point);

}  // namespace eddyline::blocks
