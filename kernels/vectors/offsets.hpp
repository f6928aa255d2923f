/// The prefix sum that turns the lengths of lists into their starts, on a device.
#pragma once

#include <limits>

#include "core/device/kernel.hpp"
#include "core/memory/array.hpp"

namespace eddyline {

/// Zeros at first. Kernels store or count a length for each list, and `accumulate` replaces them by the starts.
class Offsets {
 public:
  Offsets() = default;
  Offsets(Device& device, Index lists);

  View<Index> view() { return values_.view(); }
  View<const Index> view() const { return values_.view(); }

  /// Returns the total, which is also the start after the last list. Throws `ComputationError` if it exceeds 31 bits.
  Index accumulate();
  Index download(Index list) const { return values_.download(list, 1).front(); }
  std::vector<Index> download() const { return values_.download(0, lists_ + 1); }

 private:
  Device* device_ = nullptr;
  Index lists_ = 0;
  Array<Index> values_;  ///< The sums of their runs follow, and the sums of those.
};

/// Sums each run of values; or, given the sum of all earlier runs, replaces each value by the sum of those before it.
/// A sum that is too large stays at the largest index.
struct ScanRuns {
  static constexpr std::string_view name = "scan_runs";
  static constexpr Family family = Family::dot;
  static constexpr Index run = 64;
  static constexpr Offset too_large = std::numeric_limits<Index>::max();
  enum class Pass { sum, spread };
  Pass pass;
  Index count;
  View<Index> values;
  View<Index> of_runs;  ///< Not given to spread a single run.

  Cost cost_per_row() const { return {.bytes = (pass == Pass::sum ? 1.0 : 2.0) * run * sizeof(Index)}; }

  HOST_DEVICE void operator()(Index number) const {
    const auto bounded = [](Offset sum) { return static_cast<Index>(sum < too_large ? sum : too_large); };
    const Index first = number * run;
    const Index end = count - first < run ? count : first + run;
    Offset sum = pass == Pass::spread && of_runs ? of_runs[number] : 0;
    for (Index i = first; i < end; ++i) {
      const Index value = values[i];
      if (pass == Pass::spread) values.store(i, bounded(sum));
      sum += value;
    }
    if (pass == Pass::sum) of_runs.store(number, bounded(sum));
  }
};

/// numbers = table[numbers], where they are not `no_index`.
struct Renumber {
  static constexpr std::string_view name = "renumber";
  static constexpr Family family = Family::axpy;
  View<const Index> table;
  View<Index> numbers;

  static Cost cost_per_row() { return {.bytes = 3 * sizeof(Index)}; }

  HOST_DEVICE void operator()(Index i) const {
    if (const Index number = numbers[i]; number != no_index) numbers.store(i, table[number]);
  }
};

}  // namespace eddyline
