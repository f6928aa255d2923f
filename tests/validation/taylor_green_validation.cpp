/// The Taylor-Green vortex at Re 1600 without a model, against the spectral solution on 512^3 points of the
/// International Workshop on High-Order CFD Methods.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstdio>

#include "tests/support/flows.hpp"

namespace eddyline {
namespace {

TEST(TaylorGreen, PeakOfTheDissipationOnBlocks) {
  constexpr Real published = 0.012858;
  constexpr Real published_time = 8.97;
  const Communicator world = Communicator::world();
  if (world.any(gpu_count() == 0)) GTEST_SKIP() << "it needs a GPU";
  const std::unique_ptr<Device> device = open_device(DeviceKind::gpu, world.node_rank());
  if (world.sum(static_cast<Real>(device->free_bytes())) < 48e9) GTEST_SKIP() << "it needs 48 GB on GPUs";

  const BlockGrid grid = make_block_grid(periodic_box(3, 512), {}, {}, world);
  FlowSettings settings = walled(grid, 1.0 / 1600);
  settings.initial_velocity = in_space([](const Vec3& x) {
    return std::cos(x[2]) * Vec3{std::sin(x[0]) * std::cos(x[1]), -std::cos(x[0]) * std::sin(x[1])};
  });
  const std::unique_ptr<Flow> flow = make_flow(*device, world, grid, settings);

  Real peak = 0;
  Real peak_time = 0;
  for (Real energy = flow->start().kinetic_energy; flow->clock().time < 9.4;) {
    const Real dt = flow->automatic_step();
    const Real middle = flow->clock().time + dt / 2;
    const Real before = std::exchange(energy, flow->advance({dt, middle + dt / 2, dt}).kinetic_energy);
    const Real dissipation = (before - energy) / dt;
    if (dissipation > peak) std::tie(peak, peak_time) = std::pair(dissipation, middle);
    if (flow->clock().step % 25 != 0) continue;
    fmt::print("t = {:.3f}: dissipation {:.6f}\n", middle, dissipation);
    std::fflush(stdout);
  }
  fmt::print("{} steps: peak {:.6f}, {:+.2f}%, at t = {:.2f}\n", flow->clock().step, peak, 100 * (peak / published - 1),
             peak_time);
  EXPECT_NEAR(peak, published, 0.03 * published);
  EXPECT_NEAR(peak_time, published_time, 0.2);
}

}  // namespace
}  // namespace eddyline
