/// The mesh that a case names, before it is refined: scaled, and with the periodic pairs that the case adds. Both
/// calls throw `InputError`.
#pragma once

#include "drivers/grids/memory_budget.hpp"
#include "meshes/shares/mesh_share.hpp"

namespace eddyline {

/// On one rank, and not from a partition file. Faces that a `where` selects keep their old boundaries unless they are
/// periodic, so that a later case is free to select others.
Mesh make_whole_mesh(const Case& definition);

/// Collective. Refuses a mesh that will not fit once it is refined.
MeshShare make_coarse_share(const Case& definition, const MemoryBudget& memory, const Communicator& communicator);

}  // namespace eddyline
