/// The tables that define a case's grid: [mesh], [solid.NAME], [refine.NAME] and [adapt]. Faults throw `InputError`.
#pragma once

#include <string_view>

#include "discretization/input/tables.hpp"
#include "drivers/case/case.hpp"

namespace eddyline {

/// How far periodic faces may be from matching, as a share of their size.
constexpr Limits share_of_a_face{.lowest = 0, .highest = 0.5, .is_open = true};

std::vector<TableKeys> grid_keys();

MeshSource read_mesh_source(const Section& mesh);
SolidEntry read_solid_entry(const Section& solid, const MeshSource& mesh);
/// `definition` has its mesh and its solids.
RefineEntry read_refine_entry(const Section& refine, const Case& definition);
/// `definition` has its mesh and its flow.
AdaptSettings read_adapt(const Section& adapt, const Case& definition);

/// Refuses a box, of the mesh or of a refinement, whose `upper` is not above its `lower`.
void require_extents(const Case& definition, const Tables& tables);

/// Among the case's solids, or `no_index`.
Index find_solid(const Case& definition, std::string_view name);
/// The side of a box that has this name, such as 1 for "xmax", or `no_index`.
Index find_side(std::string_view name, int dimension);

}  // namespace eddyline
