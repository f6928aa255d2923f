/// The pressure solver that suits a kind of grid.
#pragma once

#include <string>

#include "drivers/case/case.hpp"

namespace eddyline {

/// That of `file`, which may be empty. Unless it names a preconditioner, blocks get BlockMG, and meshes and very long
/// cells MueLu. Throws `InputError`; at `place` if the preconditioner does not suit the grid.
SolverSettings choose_solver(const MeshSource& mesh, const std::string& file, const Place& place);

}  // namespace eddyline
