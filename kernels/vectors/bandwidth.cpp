#include "kernels/vectors/bandwidth.hpp"

#include <algorithm>

#include "core/device/launch.hpp"
#include "core/memory/array.hpp"
#include "core/stopwatch.hpp"
#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline {

double measure_bandwidth(Device& device, const Communicator& communicator) {
  const NamedRange range("timed");
  const bool is_gpu = device.kind() == DeviceKind::gpu;
  const std::size_t wanted = std::size_t{is_gpu ? 1024U : 96U} << 20;
  const auto size = static_cast<Index>((is_gpu ? std::min(wanted, device.free_bytes() / 4) : wanted) / sizeof(Real));
  const Array<Real> from(device, size);
  Array<Real> to(device, size);

  const auto seconds_of = [&](const auto& copy) {
    const int repeats = is_gpu ? 8 : 1;  // So that the wait for a GPU does not count.
    communicator.barrier();              // A rank that copied while others did not would have the memory to itself.
    const Stopwatch watch;
    for (int i = 0; i < repeats; ++i) copy();
    device.wait(Stream::main);
    return communicator.max(watch.seconds()) / repeats;
  };
  const auto by_system = [&] { device.copy(from.data(), from.bytes(), to.data(), Stream::main); };
  const auto by_loop = [&] { cpu::run({0, size}, Axpy<Real>{{1, from.view()}, {}, to.view()}, nullptr); };

  double least = seconds_of(by_system);
  for (int attempt = 0; attempt < 3; ++attempt) {
    least = std::min(least, seconds_of(by_system));
    if (device.kind() == DeviceKind::cpu) least = std::min(least, seconds_of(by_loop));
  }
  return communicator.sum(2.0 * from.bytes()) / least;
}

}  // namespace eddyline
