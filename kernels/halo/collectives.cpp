#include "kernels/halo/collectives.hpp"

#include <vector>

#include "core/device/stream_link.hpp"

namespace eddyline {

void all_reduce(Device& device, const Communicator& ranks, std::span<Real> values, std::size_t sum_count) {
  StreamLink* const link = link_of(device, ranks);
  if (link != nullptr || ranks.size() == 1) {
    ++device.profile().counter(all_reduce_counter, Family::dot).exchanges.calls;
    if (link != nullptr) link->combine(values, sum_count, Stream::main);
    return;
  }
  if (device.kind() == DeviceKind::cpu) return ranks.combine(values, sum_count);
  thread_local std::vector<Real> on_host;
  on_host.resize(values.size());
  device.copy(values.data(), values.size_bytes(), on_host.data(), Stream::main);
  device.wait(Stream::main);
  ranks.combine(on_host, sum_count);
  device.copy(on_host.data(), values.size_bytes(), values.data(), Stream::main);
  device.wait(Stream::main);
}

void count_all_to_all(Device& device, double entries, std::size_t entry_bytes) {
  ExchangeCount& exchanges = device.profile().counter(all_to_all_counter, Family::halo).exchanges;
  ++exchanges.calls;
  exchanges.entries += entries;
  exchanges.entry_bytes += static_cast<double>(entry_bytes);
}

}  // namespace eddyline
