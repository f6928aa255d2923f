/// A case joined to its mesh.
#pragma once

#include <vector>

#include "core/parallel/communicator.hpp"
#include "discretization/incompressible/flow_settings.hpp"
#include "drivers/case/case.hpp"
#include "meshes/mesh.hpp"

namespace eddyline {

struct Problem {
  Case definition;
  Mesh mesh;
  FlowSettings settings;                             ///< Those of the case, with a condition for every boundary.
  std::vector<std::vector<Index>> force_boundaries;  ///< For each of the case's forces.

  bool has_outflow() const;
};

/// Collective. Builds the whole mesh on every rank and makes the checks that need it, as far as possible before it is
/// refined. Throws `InputError`.
Problem set_up_problem(Case definition, const Communicator& communicator);

}  // namespace eddyline
