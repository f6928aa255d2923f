/// How much memory the host can give, in bytes.
#pragma once

namespace eddyline {

struct HostMemory {
  double total = 0;  ///< Of the machine, or of the job if a scheduler or a container limits it.
  double free = 0;   ///< What of that can be had without swapping.
};

HostMemory host_memory();

}  // namespace eddyline
