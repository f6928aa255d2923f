/// Reads the tables that define a case's grid: [mesh], [solid.NAME] and [refine.NAME]. Faults throw `InputError`.
#pragma once

#include <string_view>

#include "drivers/case/case.hpp"
#include "drivers/case/tables.hpp"

namespace eddyline {

MeshSource read_mesh_source(const Section& mesh, const Transcript& transcript);
SolidEntry read_solid_entry(const Section& solid, const MeshSource& mesh);
/// `definition` has its mesh and its solids.
RefineEntry read_refine_entry(const Section& refine, const Case& definition);

/// Refuses a box, of the mesh or of a refinement, whose `upper` is not above its `lower`.
void require_extents(const Case& definition, const Tables& tables);

/// Among the case's solids, or `no_index`.
Index find_solid(const Case& definition, std::string_view name);
/// The side of a box that has this name, such as 1 for "xmax", or `no_index`.
Index find_side(std::string_view name, int dimension);

/// After the mesh and the phases.
AdaptSettings read_adapt(const Section& adapt, const Case& definition);

}  // namespace eddyline
