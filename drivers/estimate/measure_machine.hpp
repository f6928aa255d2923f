/// The figures of the present machine.
#pragma once

#include <functional>
#include <string>

#include "core/parallel/threads.hpp"
#include "drivers/estimate/machine.hpp"

namespace eddyline {

/// The model of the GPU or of the CPU.
std::string processor_of(const Device& device);

/// Collective. The present machine without any timing: its name, ranks, cores and memory.
Machine describe_machine(const Device& device, const Communicator& communicator);

/// Collective; the root's result is the whole one. What needs ranks that the job lacks is assumed, and marked so.
Machine measure_machine(Device& device, const Communicator& communicator);

/// The same, but only what a case of that `mesh_kind` lacks whose own kernels have been timed on this device.
Machine measure_machine_for(std::string_view kind, Device& device, const Communicator& communicator);

/// As `on_root`, but the other ranks sleep meanwhile, and so leave it their cores.
void on_root_alone(const Communicator& communicator, const std::function<void()>& action);

/// The cores that this rank may use while all others rest.
inline int own_cores() { return cores_of_rank(Communicator::serial()); }

/// While it lives, the rank has that many threads.
class ThreadCount {
 public:
  explicit ThreadCount(int count) { set_thread_count(count); }
  ThreadCount(const ThreadCount&) = delete;
  ThreadCount& operator=(const ThreadCount&) = delete;
  ~ThreadCount() { set_thread_count(outer_); }

 private:
  int outer_ = thread_count();
};

}  // namespace eddyline
