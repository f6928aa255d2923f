#include "drivers/grids/memory_budget.hpp"

#include <sys/resource.h>

#include <algorithm>

#include <cmath>
#include "core/host_limits.hpp"
#include "drivers/grids/precision/precision_choice.hpp"

namespace eddyline {
namespace {

/// Bytes for each side of a cell: a little below the peaks of plain runs, so that a case that fits is not refused.
struct Footprint {
  double device = 0;
  double whole = 0;  ///< With what the host holds besides.
};

Footprint footprint_of(const Case& definition) {
  const bool has_hierarchy = definition.flow.pressure.solver.has_algebraic_multigrid();
  const bool is_single = choose_precision(definition, INFINITY).precision == Precision::fp32;
  if (!definition.mesh.is_blocks) {
    const bool is_box = definition.flow.pressure.solver.direct != DirectChoice::never;
    const Footprint whole = is_box ? Footprint{100, 175} : has_hierarchy ? Footprint{155, 230} : Footprint{130, 195};
    const double spared = is_single ? 30 : 0;  // The geometry and the pressure's matrix stay as they are.
    return {whole.device - spared, whole.whole - spared};
  }
  if (definition.flow.compressible) return {16, 38};
  if (definition.flow.phases) return {88, 105};
  return is_single ? Footprint{24, 26} : Footprint{42, 44};
}

double own_host_bytes(const Communicator& communicator) {
  rlimit addresses{};
  getrlimit(RLIMIT_AS, &addresses);
  return std::min(host_memory().free / communicator.ranks_per_node(), static_cast<double>(addresses.rlim_cur));
}

}  // namespace

MemoryBudget::MemoryBudget(const Case& definition, const Communicator& communicator, const Device* device)
    : ranks_(communicator.size()) {
  const auto of_all = [&](double own) { return ranks_ * -communicator.max(-own); };  // The ranks get equal shares.
  const Footprint footprint = footprint_of(definition);
  const bool is_gpu = device != nullptr && device->kind() == DeviceKind::gpu;
  per_side_ = {of_all(own_host_bytes(communicator)), footprint.whole - (is_gpu ? footprint.device : 0)};
  if (!is_gpu) return;
  const CellBudget gpus{of_all(static_cast<double>(device->free_bytes())), footprint.device, "GPU memory"};
  if (gpus.cells() < per_side_.cells()) per_side_ = gpus;
}

void MemoryBudget::require(double cells, double sides, const Place& place) const {
  budget(sides).require_room(cells, place);
  require_indices(cells, sides, ranks_, place);
}

}  // namespace eddyline
