/// Solids on blocks, against published drag.
#include <gtest/gtest.h>

#include "tests/support/files.hpp"
#include "tests/support/flows.hpp"
#include "tests/support/solids.hpp"
#include "tests/validation/page.hpp"

namespace eddyline {
namespace {

/// From an inflow on xmin to an outflow on xmax, starting with the inflow's velocity everywhere.
Real drag_force(const BlockGrid& grid, FlowSettings settings, const VectorFunction& inflow, Real end) {
  settings.boundaries[0] = Inflow::condition(inflow);
  settings.boundaries[1] = Outflow::condition();
  settings.initial.velocity = inflow;
  settings.numerics.precision = chosen_precision();
  const std::unique_ptr<Device> device = open_device(gpu_count() > 0 ? DeviceKind::gpu : DeviceKind::cpu);
  Trial trial(*device, Communicator::world(), grid, settings);
  trial->start();
  trial.run_to(end);
  return trial->force_on(grid.boundary_of_solid(0))[0];
}

/// Schaefer and Turek's 2D-1, with 40 cells a diameter: everywhere, or only near the cylinder.
TEST(ImmersedCylinder, SteadyDragAtRe20) {
  constexpr Real height = 0.41;
  for (const int level : {0, 2}) {
    const Box box{.dimension = 2, .upper = {2.2, height}, .cells = {level == 0 ? 880 : 216, level == 0 ? 160 : 40}};
    std::vector<Refinement> refinements;
    if (level > 0) refinements.push_back({level, Refinement::NearSolid{0, 0.05}});
    const BlockGrid grid = make_block_grid(box, {ball({0.2, 0.2, 0}, 0.05)}, refinements, Communicator::world());
    const auto parabola = [=](const Vec3& x) { return Vec3{1.2 * x[1] * (height - x[1]) / square(height)}; };
    const Real drag = drag_force(grid, walled(grid, 1e-3), in_space(parabola), 8) / (0.5 * square(0.2) * 0.1);
    Entry(level == 0 ? "Cylinder on blocks, Re 20" : "Cylinder on blocks, Re 20, refined near it", Size::cpu,
          grid.forest.cell_count())
        .compare("Drag coefficient", drag, 5.57953523, 0.01);
  }
}

/// Brown and Lawler's fit to experiments (J. Environ. Eng. 129, 2003). The sphere has 21 cells a diameter.
TEST(ImmersedSphere, SteadyDragAtRe100) {
  const Scratch scratch;
  scratch.write("sphere.stl", binary_stl(sphere_facets({}, 0.5)));
  const Box box{.lower = {-6, -6, -6}, .upper = {12, 6, 6}, .cells = {24, 16, 16}};
  const BlockGrid grid = make_block_grid(
      box, {{"sphere", {}, read_solid(scratch.path() / "sphere.stl", {}, box)}},
      {{4, Refinement::NearSolid{0, 0.1}}, {3, Bounds{{0, -0.7, -0.7}, {2, 0.7, 0.7}}}}, Communicator::world());
  FlowSettings settings = walled(grid, 0.01);
  for (int side = 2; side < 6; ++side) settings.boundaries[side] = Slip::condition();
  const Real drag = drag_force(grid, settings, uniform({1, 0, 0}), 15) / (pi / 8);
  Entry("Sphere on blocks, Re 100", Size::cpu, grid.forest.cell_count()).compare("Drag coefficient", drag, 1.09, 0.05);
}

}  // namespace
}  // namespace eddyline
