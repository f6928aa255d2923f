/// Runs a suite on every device of the machine:
///
///     using Halo = OnDevices;
///     ON_ALL_DEVICES(Halo);
///     TEST_P(Halo, FillsTheGhosts) { Array<Real> x(device(), 10); ... }
#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "core/device/device.hpp"
#include "core/parallel/communicator.hpp"

namespace eddyline {

/// The same on all ranks, which must run the same tests.
inline std::vector<DeviceKind> all_devices() {
  static const bool lacks_gpu = Communicator::world().any(gpu_count() == 0);
  if (lacks_gpu) return {DeviceKind::cpu, DeviceKind::checking};
  return {DeviceKind::cpu, DeviceKind::checking, DeviceKind::gpu};
}

inline void PrintTo(DeviceKind kind, std::ostream* stream) { *stream << to_string(kind); }

/// Each test has a device of its own, with fresh counters.
class OnDevices : public testing::TestWithParam<DeviceKind> {
 protected:
  Device& device() { return *device_; }

 private:
  std::unique_ptr<Device> device_ = open_device(GetParam(), Communicator::world().node_rank());
};

}  // namespace eddyline

#define ON_ALL_DEVICES(Suite) \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(eddyline::all_devices()), testing::PrintToStringParamName())
