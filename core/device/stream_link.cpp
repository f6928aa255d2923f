#include "core/device/stream_link.hpp"

#include <map>
#include <mutex>

#include "core/device/checking/checking_link.hpp"
#include "core/device/cuda/cuda_support.hpp"

namespace eddyline {
namespace {

struct LinkedRanks {
  Communicator ranks;
  std::unique_ptr<StreamLink> link;
};

/// The solver library's devices may be opened and closed on several threads.
struct LinkTable {
  std::mutex mutex;
  std::map<const Device*, LinkedRanks> of_device;
};

/// It is never destroyed, since a device may outlive the program's other statics.
LinkTable& link_table() {
  static auto* const table = new LinkTable;
  return *table;
}

bool are_same_ranks(const Communicator& a, const Communicator& b) {
  return a.size() == b.size() && (a.size() == 1 || a.fortran_handle() == b.fortran_handle());
}

}  // namespace

void StreamLink::queue(Stream stream) {
  exchange(outgoing_, incoming_, stream);
  outgoing_.clear();
  incoming_.clear();
}

LinkSteps link_steps(Device& device, const Communicator& ranks) {
#ifdef EDDYLINE_WITH_CUDA
  if (device.kind() == DeviceKind::gpu) return nccl_link_steps(device, ranks);
#endif
  return checking_link_steps(device, ranks);
}

void set_link(const Device& device, const Communicator& ranks, std::unique_ptr<StreamLink> link) {
  const std::lock_guard lock(link_table().mutex);
  link_table().of_device[&device] = {ranks, std::move(link)};
}

void remove_link(const Device& device) {
  const std::lock_guard lock(link_table().mutex);
  link_table().of_device.erase(&device);
}

StreamLink* link_of(const Device& device, const Communicator& ranks) {
  if (device.kind() == DeviceKind::cpu) return nullptr;
  const std::lock_guard lock(link_table().mutex);
  const auto found = link_table().of_device.find(&device);
  if (found == link_table().of_device.end() || !are_same_ranks(found->second.ranks, ranks)) return nullptr;
  return found->second.link.get();
}

}  // namespace eddyline
