/// The Taylor-Green vortex at Re 1600, without a model and with one, against the spectral solution on 512^3 points of
/// the International Workshop on High-Order CFD Methods.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstdio>

#include "tests/support/flows.hpp"
#include "tests/validation/case_run.hpp"
#include "tests/validation/curves.hpp"

namespace eddyline {
namespace {

TEST(TaylorGreen, PeakOfTheDissipationOnBlocks) {
  constexpr Real published = 0.012858;
  constexpr Real published_time = 8.97;
  const Communicator world = Communicator::world();
  if (chosen_size() != Size::gpu || world.any(gpu_count() == 0)) GTEST_SKIP() << "it needs a GPU, and that size";
  const std::unique_ptr<Device> device = open_device(DeviceKind::gpu, world.node_rank());
  if (world.sum(static_cast<Real>(device->free_bytes())) < 48e9) GTEST_SKIP() << "it needs 48 GB on GPUs";

  const BlockGrid grid = make_block_grid(periodic_box(3, 512), {}, {}, world);
  FlowSettings settings = walled(grid, 1.0 / 1600);
  settings.initial.velocity = in_space([](const Vec3& x) {
    return std::cos(x[2]) * Vec3{std::sin(x[0]) * std::cos(x[1]), -std::cos(x[0]) * std::sin(x[1])};
  });
  settings.numerics.precision = chosen_precision();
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
  Entry entry("Taylor-Green, no model", Size::gpu, grid.forest.cell_count());
  entry.compare("Peak dissipation", peak, published, 0.03);
  entry.compare("Its time", peak_time, published_time, 0.2 / published_time);
}

using TaylorGreenLes = PublishedCase;

TEST_F(TaylorGreenLes, EnergyAndItsBudget) {
  CaseRun run("Taylor-Green, LES", chosen_size(), "examples/taylor-green.toml",
              {"mesh.kind=blocks", "mesh.cells=[128, 128, 128]", "numerics.order=4", "turbulence.constant=0.325",
               "output.budget=true"});
  const report::Curve energy = run.history("kinetic_energy");
  const report::Curve viscous = run.history("viscous_dissipation");
  const report::Curve subgrid = run.history("subgrid_dissipation");
  const report::Curve numerical = run.history("numerical_dissipation");

  // Over each step. The first two rates are those of an instant, and the third is that of the step.
  report::Curve total{"their sum"};
  Real gap = 0;
  Real dissipated = 0;
  Real missing = 0;
  for (std::size_t i = 1; i < energy.x.size(); ++i) {
    total.x.push_back((energy.x[i - 1] + energy.x[i]) / 2);
    total.y.push_back((viscous.y[i - 1] + viscous.y[i] + subgrid.y[i - 1] + subgrid.y[i]) / 2 + numerical.y[i]);
    raise_to(std::abs((energy.y[i - 1] - energy.y[i]) / (energy.x[i] - energy.x[i - 1]) - total.y.back()), gap);
    dissipated += total.y.back() * (energy.x[i] - energy.x[i - 1]);
    raise_to(std::abs(energy.y[0] - energy.y[i] - dissipated), missing);
  }

  const auto spectral = [](const char* column) {
    return published("taylor_green/spectral512_re1600.csv", "t", column, "spectral, High-Order CFD Workshop");
  };
  const report::Curve exact = spectral("kinetic_energy");
  run.entry().at_most("Energy, largest deviation", 100 * largest_deviation(energy, exact), 5, "%");
  Real largest = 0;
  for (std::size_t i = 0; i < energy.x.size(); ++i)
    raise_to(std::abs(energy.y[i] - value_at(exact, energy.x[i])), largest);
  run.entry().note("The same, of the initial energy", fmt::format("{:.3g}%", 100 * largest / energy.y[0]));
  run.entry().at_most("Budget, largest gap in the energy lost", 100 * missing / dissipated, 1, "%");
  run.entry().note("Its gap in the worst step, of the peak rate",
                   fmt::format("{:.2f}%", 100 * gap / std::ranges::max(total.y)));
  run.entry().plot("taylor-green-energy", {"Taylor-Green, LES: kinetic energy", "t", {energy}, {{exact}}});
  run.entry().plot(
      "taylor-green-budget",
      {"Taylor-Green, LES: dissipation", "t", {viscous, subgrid, numerical, total}, {{spectral("dissipation"), 3}}});
}

}  // namespace
}  // namespace eddyline
