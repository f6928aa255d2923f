#include "drivers/bench/bench.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "core/quantities.hpp"
#include "core/spelling.hpp"
#include "drivers/bench/benchmarks.hpp"
#include "drivers/estimate/laplacians.hpp"
#include "drivers/grids/mesh_grid.hpp"
#include "drivers/simulation/run.hpp"

namespace eddyline {
namespace {

void refuse_options_of_others(const BenchOptions& options) {
  if (options.name != "jobs" && options.case_file.empty() && !options.overrides.empty()) {
    throw InputError({"--set"}, "there is no case to change", "name one with --case");
  }
  if (options.name != "jobs" && !(options.ahmed_mesh + options.drivaer_case + options.dissipation_file).empty())
    throw InputError({}, "only the benchmark 'jobs' takes --ahmed-mesh, --drivaer and --dissipation");
  if (options.output && options.name != "machine")
    throw InputError({"--output"}, "only the benchmark 'machine' writes a file");
  if (options.machine && options.name != "scaling")
    throw InputError({"--machine"}, "only the benchmark 'scaling' reads a machine file");
  if (options.skipped_steps > 0 && options.name != "step")
    throw InputError({"--skip"}, "only the benchmark 'step' lets you choose its steps");
}

BenchReport measure(const BenchOptions& options, Device& device, const Communicator& communicator) {
  if (options.name == "blocks") return bench_blocks(options, device, communicator);
  if (options.name == "amg") return bench_amg(options, device, communicator);
  if (options.problem)
    throw InputError({"--problem"}, "only the benchmarks 'jobs', 'amg' and 'blocks' have problems to choose from");
  if (options.name == "kernels") return bench_kernels(options, device, communicator);
  if (options.name == "library") return bench_library(options, device, communicator);
  if (options.name == "step") return bench_step(options, device, communicator);
  if (options.name == "overlap") return bench_overlap(options, device, communicator);
  if (options.name == "scaling") return bench_scaling(options, device, communicator);
  if (options.name == "machine") return bench_machine(options, device, communicator);
  throw InputError({}, fmt::format("there is no benchmark '{}'", options.name),
                   spelling_hint(options.name, {"jobs", "kernels", "amg", "library", "blocks", "step", "overlap",
                                                "scaling", "machine"}));
}

}  // namespace

void require_room_for_cube(int n, double bytes_per_row, const Communicator& communicator) {
  if (n > max_cube_size) throw InputError({"--size"}, fmt::format("the largest size is {}", max_cube_size));
  const double needed = bytes_per_row * std::pow(n, 3) * communicator.ranks_per_node() / communicator.size();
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

BenchMatrix bench_matrix(const BenchOptions& options, int default_size, const Communicator& communicator) {
  if (options.case_file.empty()) {
    const int n = options.size.value_or(default_size);
    require_room_for_cube(n, 200, communicator);  // The matrix, and one copy.
    SolverSettings solver = options.solver_file.empty() ? SolverSettings{} : read_solver_settings(options.solver_file);
    return {fmt::format("P({})", n), cube_laplacian(n, communicator), std::move(solver)};
  }
  const Problem problem = set_up_problem(bench_case(options), communicator);
  const auto* grid = dynamic_cast<const MeshGrid*>(problem.grid.get());
  if (grid == nullptr) {
    throw InputError({"--case"}, fmt::format("the benchmark '{}' needs an unstructured mesh", options.name));
  }
  std::vector<bool> is_fixed;
  for (const BoundaryCondition& boundary : problem.settings.boundaries) is_fixed.push_back(boundary.is_open());
  return {options.case_file, mesh_laplacian(grid->subdomain(), is_fixed, communicator),
          problem.settings.pressure.solver};
}

void run_bench(const BenchOptions& options, const Communicator& communicator) {
  refuse_options_of_others(options);
  if (options.name == "jobs") return bench_jobs(options, communicator);
  const std::unique_ptr<Device> device = choose_device(options.device, communicator);
  const BenchReport report = measure(options, *device, communicator);
  if (!communicator.is_root()) return;
  nlohmann::ordered_json json{{"benchmark", options.name},
                              {"device", to_string(device->kind())},
                              {"device_name", device->description()},
                              {"ranks", communicator.size()}};
  json.update(report.json);
  fmt::print("{}", options.json ? json.dump(2) + '\n' : report.text);
}

}  // namespace eddyline
