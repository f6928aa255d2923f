#include "drivers/case/solver_choice.hpp"

#include <fmt/core.h>

#include "core/log.hpp"

namespace eddyline {

SolverSettings choose_solver(const MeshSource& mesh, const std::string& file, const Place& place) {
  const PreconditionerType fastest = mesh.is_blocks ? PreconditionerType::block_multigrid : PreconditionerType::muelu;
  if (file.empty()) return {.preconditioner = fastest};
  SolverSettings settings = read_solver_settings(file, fastest);
  if (settings.preconditioner == PreconditionerType::block_multigrid && !mesh.is_blocks) {
    throw InputError(place, fmt::format("'{}' chooses BlockMG, which needs a block grid", file),
                     "choose MueLu, or mesh.kind = \"blocks\"");
  }
  if (settings.stopping_rule) log::info("{}: a run stops each solve by [pressure] tolerance, not by AmgX's rule", file);
  return settings;
}

}  // namespace eddyline
