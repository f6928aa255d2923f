/// How the benchmarks time their work. NVIDIA's profilers show it as the range "timed". Every call is collective.
#pragma once

#include <functional>

#include "core/stopwatch.hpp"
#include "drivers/simulation/kernel_table.hpp"

namespace eddyline {

/// Of the slowest rank, until its device has finished too.
inline double seconds_of(Device& device, const Communicator& communicator, const std::function<void()>& work) {
  const NamedRange range("timed");
  device.wait(Stream::main);
  communicator.barrier();
  const Stopwatch watch;
  work();
  device.wait(Stream::main);
  return communicator.max(watch.seconds());
}

/// Times each kernel of some work on that many rows.
inline KernelTable profile_of(Device& device, const Communicator& communicator, GlobalIndex rows,
                              const std::function<void()>& work) {
  device.profile().reset();
  device.set_timing(true);
  const double seconds = seconds_of(device, communicator, work);
  device.set_timing(false);
  return tabulate_kernels(device, {1, seconds, seconds}, rows, communicator);
}

}  // namespace eddyline
