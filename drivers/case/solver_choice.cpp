#include "drivers/case/solver_choice.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/log.hpp"

namespace eddyline {
namespace {

/// BlockMG coarsens along all axes alike, and its smoothers make up for cells this long at most.
bool has_long_cells(const Box& box) {
  constexpr Real longest_ratio = 16;
  std::vector<Real> sizes(box.dimension);
  for (int axis = 0; axis < box.dimension; ++axis) sizes[axis] = (box.upper[axis] - box.lower[axis]) / box.cells[axis];
  return std::ranges::max(sizes) > longest_ratio * std::ranges::min(sizes);
}

}  // namespace

SolverSettings choose_solver(const MeshSource& mesh, const std::string& file, const Place& place) {
  const bool is_stretched = mesh.box && has_long_cells(*mesh.box);
  const bool suits_blocks = mesh.is_blocks && !is_stretched;
  const PreconditionerType fastest = suits_blocks ? PreconditionerType::block_multigrid : PreconditionerType::muelu;
  // The smallest eigenvalues of a long domain drown in the round-off of single precision.
  if (file.empty()) return {.preconditioner = fastest, .precision = is_stretched ? Precision::fp64 : Precision::fp32};
  SolverSettings settings = read_solver_settings(file, fastest);
  if (settings.preconditioner == PreconditionerType::block_multigrid && !mesh.is_blocks) {
    throw InputError(place, fmt::format("'{}' chooses BlockMG, which needs a block grid", file),
                     "choose MueLu, or mesh.kind = \"blocks\"");
  }
  if (settings.preconditioner == PreconditionerType::block_multigrid && !suits_blocks)
    log::warning("{}: BlockMG converges slowly or not at all on cells this long: choose MueLu", file);
  if (is_stretched && settings.preconditioner == PreconditionerType::muelu && settings.precision == Precision::fp32)
    log::warning("{}: on cells this long, MueLu may need a 'Preconditioner Precision' of double", file);
  if (settings.stopping_rule) log::info("{}: a run stops each solve by [pressure] tolerance, not by AmgX's rule", file);
  return settings;
}

}  // namespace eddyline
