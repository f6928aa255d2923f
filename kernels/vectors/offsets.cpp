#include "kernels/vectors/offsets.hpp"

#include "core/device/launch.hpp"
#include "core/error.hpp"

namespace eddyline {
namespace {

Index runs_in(Index count) { return (count - 1) / ScanRuns::run + 1; }

Offset with_sums_of_runs(Index count) {
  return count + (count > ScanRuns::run ? with_sums_of_runs(runs_in(count)) : 0);
}

void scan(Device& device, Index count, View<Index> values) {
  const Index runs = runs_in(count);
  const View<Index> of_runs = runs > 1 ? values.from(count) : View<Index>{};
  if (runs > 1) {
    launch(device, {0, runs}, ScanRuns{ScanRuns::Pass::sum, count, values, of_runs});
    scan(device, runs, of_runs);
  }
  launch(device, {0, runs}, ScanRuns{ScanRuns::Pass::spread, count, values, of_runs});
}

}  // namespace

Offsets::Offsets(Device& device, Index lists)
    : device_(&device), lists_(lists), values_(device, with_sums_of_runs(lists + 1)) {}

Index Offsets::accumulate() {
  scan(*device_, lists_ + 1, view());
  const Index total = download(lists_);
  if (total == ScanRuns::too_large)
    throw ComputationError("a matrix has more than 2^31 entries on one rank", "use more ranks");
  return total;
}

}  // namespace eddyline
