#include "drivers/bench/bench_input.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "core/quantities.hpp"
#include "drivers/estimate/laplacians.hpp"
#include "drivers/grids/mesh_grid.hpp"

namespace eddyline {

void require_room_for_cube(int n, double bytes_per_row, const Communicator& communicator) {
  if (n > max_cube_size) throw InputError({"--size"}, fmt::format("the largest size is {}", max_cube_size));
  const double ranks_on_node = communicator.max(communicator.node_rank()) + 1;
  const double needed = bytes_per_row * std::pow(n, 3) * ranks_on_node / communicator.size();
  const double memory = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (needed <= memory) return;
  throw InputError({"--size"}, fmt::format("P({}) needs more than {} of memory, and this machine has {}", n,
                                           describe_bytes(needed), describe_bytes(memory)));
}

Case bench_case(const BenchOptions& options) {
  if (options.case_file.empty()) {
    throw InputError({}, fmt::format("the benchmark '{}' needs a case", options.name), "name one with --case");
  }
  Case definition = read_case(options.case_file, options.overrides);
  if (options.size) {
    std::optional<Box>& box = definition.mesh.box;
    if (!box) throw InputError({"--size"}, "the mesh of the case is not a box", "use --set mesh.refine=N");
    for (int axis = 0; axis < box->dimension; ++axis) box->cells[axis] = *options.size;
  }
  if (!options.solver_file.empty()) {
    definition.flow.pressure.solver = choose_solver(definition.mesh.kind(), options.solver_file, {"--solver"});
  }
  return definition;
}

Problem bench_problem(const BenchOptions& options, const Communicator& communicator, const Device* device) {
  return set_up_problem(bench_case(options), communicator, device);
}

BenchMatrix bench_matrix(const BenchOptions& options, int default_size, const Communicator& communicator) {
  if (options.case_file.empty()) {
    const int n = options.size.value_or(default_size);
    require_room_for_cube(n, 200, communicator);  // The matrix, and one copy.
    SolverSettings solver = options.solver_file.empty() ? SolverSettings{} : read_solver_settings(options.solver_file);
    return {fmt::format("P({})", n), cube_laplacian(n, communicator), std::move(solver)};
  }
  const Problem problem = bench_problem(options, communicator);
  const auto* grid = dynamic_cast<const MeshGrid*>(problem.grid.get());
  if (grid == nullptr) {
    throw InputError({"--case"}, fmt::format("the benchmark '{}' needs an unstructured mesh", options.name));
  }
  std::vector<bool> is_fixed;
  for (const BoundaryCondition& boundary : problem.settings.boundaries) is_fixed.push_back(boundary.is_open());
  return {options.case_file, mesh_laplacian(grid->subdomain(), is_fixed, communicator),
          problem.settings.pressure.solver};
}

}  // namespace eddyline
