#include "drivers/simulation/devices.hpp"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <string>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/parallel/collective.hpp"
#include "core/spelling.hpp"
#include "discretization/input/placing.hpp"

namespace eddyline {
namespace {

const Place flag{"--device"};

DeviceKind kind_of(const std::string& choice, const Communicator& communicator) {
  if (choice == "auto") return communicator.any(gpu_count() == 0) ? DeviceKind::cpu : DeviceKind::gpu;
  for (const DeviceKind kind : {DeviceKind::cpu, DeviceKind::gpu, DeviceKind::checking}) {
    if (choice == to_string(kind)) return kind;
  }
  throw InputError(flag, fmt::format("there is no device '{}'", choice), "choose from: auto, cpu, gpu");
}

void log_devices(const Device& device, const Communicator& communicator) {
  if (device.kind() != DeviceKind::gpu) {
    log::info("Device: {}, {} rank{}", device.description(), communicator.size(), communicator.size() > 1 ? "s" : "");
    return;
  }
  utsname system{};
  uname(&system);
  const std::string own = fmt::format("Rank {} on {}: {}", communicator.rank(), system.nodename, device.description());
  for (const std::string& line : gather_texts(communicator, own)) log::info("{}", line);
}

}  // namespace

std::unique_ptr<Device> choose_device(std::string_view choice, const Communicator& communicator) {
  const DeviceKind kind = kind_of(lower_case(choice), communicator);
  std::unique_ptr<Device> device;
  collective_try(communicator,
                 [&] { device = with_place(flag, [&] { return open_device(kind, communicator.node_rank()); }); });
  log_devices(*device, communicator);
  return device;
}

}  // namespace eddyline
