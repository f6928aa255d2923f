#pragma once

#include "core/device/launch.hpp"
#include "core/type_list.hpp"

namespace eddyline {

/// Gives each thread of a GPU several rows of a kernel that reads too little for one to keep the memory busy. The
/// kernel is `store(row, value(row))`, and all values come before the first store.
template <class K>
struct InBatches {
  static constexpr std::string_view name = K::name;
  static constexpr Family family = K::family;
  static constexpr int batch = 4;
  static constexpr int warp = 32;
  K kernel;
  Index rows;

  Index threads() const { return static_cast<Index>(round_up<Offset>(rows, warp * batch) / batch); }

  Cost cost_per_row() const {
    const double share = static_cast<double>(rows) / threads();
    return {.bytes = share * kernel.cost_per_row().bytes, .flops = share * kernel.cost_per_row().flops};
  }

  HOST_DEVICE void operator()(Index thread) const {
    const Offset first = Offset{thread / warp} * warp * batch + thread % warp;
    decltype(kernel.value(thread)) values[batch];
    UNROLL for (int j = 0; j < batch; ++j) {
      const Offset row = first + warp * j;
      values[j] = kernel.value(static_cast<Index>(row < rows ? row : rows - 1));
    }
    UNROLL for (int j = 0; j < batch; ++j) {
      if (first + warp * j < rows) kernel.store(static_cast<Index>(first + warp * j), values[j]);
    }
  }
};

/// What `GPU_KERNELS` needs for `launch_in_batches`.
template <class K>
using Batched = TypeList<K, InBatches<K>>;

/// For the rows below `count`.
template <Kernel K>
void launch_in_batches(Device& device, Index count, const K& kernel) {
  if (device.kind() == DeviceKind::cpu) return launch(device, {0, count}, kernel);
  const InBatches<K> batches{kernel, count};
  launch(device, {0, batches.threads()}, batches);
}

}  // namespace eddyline
