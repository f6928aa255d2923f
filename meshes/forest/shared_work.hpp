/// Work on blocks, each done by one rank, that may throw.
#pragma once

#include <functional>
#include <span>

#include "core/parallel/communicator.hpp"
#include "meshes/forest/forest.hpp"

namespace eddyline {

/// Collective. Each rank works on its own blocks, in their order. If that throws, every rank works on that block too
/// and so throws the same error: any rank must be able to.
void work_on(std::span<const Leaf> own_blocks, const Communicator& communicator,
             const std::function<void(const Leaf&)>& work);

}  // namespace eddyline
