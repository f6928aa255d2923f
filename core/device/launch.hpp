/// Runs a kernel on a device, and counts it.
#pragma once

#include "core/device/checking/checking_device.hpp"
#include "core/device/cpu/cpu_launch.hpp"
#include "core/device/device.hpp"
#include "core/device/kernel.hpp"
#include "core/parallel/communicator.hpp"

namespace eddyline {

namespace cuda {
/// Defined in cuda/cuda_launch.cuh. Each kernel is compiled for the GPU by one line, `GPU_KERNEL(Name)`, in a .cu file.
template <class K>
void run(Device& device, Range rows, const K& kernel, Stream stream);
}  // namespace cuda

/// Queues `kernel` for each of `rows`. A reduction's totals are then fetched with `add_totals`.
template <Kernel K>
void launch(Device& device, Range rows, const K& kernel, Stream stream = Stream::main) {
  if (rows.size() == 0) return;
  KernelCount& count = device.profile().counter(K::name, K::family);
  const Cost cost = kernel.cost_per_row();
  Real* result = device.totals_of(kernel, stream);
  device.begin_launch(count, {cost.bytes * rows.size(), cost.flops * rows.size()}, stream);
  switch (device.kind()) {
    case DeviceKind::cpu: cpu::run(rows, kernel, result); break;
    case DeviceKind::checking:
      static_cast<CheckingDevice&>(device).queue(stream, [=] { cpu::run_rows(rows, kernel, result); });
      break;
    case DeviceKind::gpu:
#ifdef EDDYLINE_WITH_CUDA
      cuda::run(device, rows, kernel, stream);
#endif
      break;
  }
  device.end_launch(count, stream);
  if constexpr (Awaited<K>) ++count.awaited;
}

/// Waits for the reduction over `rows` that was launched last on `stream`, and merges its result into `totals`.
template <class Result>
void add_totals(Device& device, Range rows, Stream stream, Result& totals) {
  static_assert(Result::count <= Device::max_totals);
  if (rows.size() == 0) return;
  device.wait(stream);
  for (int i = 0; i < Result::count; ++i) totals.merge(i, device.totals(stream)[i]);
}

/// Runs a reduction, and returns its totals over this rank's rows.
template <Reduction K>
typename K::Result reduce(Device& device, Range rows, const K& kernel) {
  launch(device, rows, kernel);
  typename K::Result totals;
  add_totals(device, rows, Stream::main, totals);
  return totals;
}

/// The same over the rows of all ranks.
template <Reduction K>
typename K::Result reduce(Device& device, const Communicator& communicator, Range rows, const K& kernel) {
  typename K::Result totals = reduce(device, rows, kernel);
  communicator.combine(totals.values, totals.sums);
  return totals;
}

}  // namespace eddyline
