/// What the host can give a process: memory, and time on its processors.
#pragma once

namespace eddyline {

/// In bytes.
struct HostMemory {
  double total = 0;  ///< Of the machine, or of the job if a scheduler or a container limits it.
  double free = 0;   ///< What of that can be had without swapping.
};

HostMemory host_memory();

/// The cores' worth of time that a container or a scheduler grants. Infinite without such a limit.
double processor_quota();

}  // namespace eddyline
