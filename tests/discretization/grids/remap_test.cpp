/// Remapping between two grids of adaptive mesh refinement (AMR).
#include <gmock/gmock.h>

#include <cmath>

#include "discretization/grids/blocks/amr/remap.hpp"
#include "meshes/forest/block_grid.hpp"

namespace eddyline {
namespace {

TEST(RemapOnRanks, KeepsMassAndMomentumAndALinearProfile) {
  const Communicator world = Communicator::world();
  for (const int dimension : {2, 3}) {
    const Box box{.dimension = dimension, .cells = {16, 8, 8}};
    const BlockGrid from = make_block_grid(box, {}, {{2, Bounds{{0, 0, -1}, {0.1, 0.1, 0.1}}}}, world);
    const BlockGrid to = make_block_grid(box, {}, {{2, Bounds{{0.9, 0.9, -1}, {1, 1, 0.1}}}}, world);
    const auto for_each_cell = [](const BlockGrid& grid, const auto& visit) {
      const int cells = grid.forest.cells_per_leaf();
      for (Index row = 0; row < grid.part.leaf_count() * cells; ++row) {
        const Index leaf = grid.part.leaves[row / cells];
        visit(row, grid.forest.cell_centre(leaf * cells + row % cells),
              std::ldexp(1, -grid.forest.dimension() * grid.forest.leaves()[leaf].level));
      }
    };
    Snapshot snapshot{
        .remaps = {{"liquid", Remap::plic}, {"velocity_x", Remap::by_mass}, {"pressure", Remap::by_volume}}};
    for_each_cell(from, [&](Index /*row*/, const Vec3& x, Real /*volume*/) {
      snapshot.cells["liquid"].push_back(square(std::sin(40 * x[0] + 9 * x[1])));
      snapshot.cells["velocity_x"].push_back(std::cos(31 * x[1] + 17 * x[0] + x[2]));
      snapshot.cells["pressure"].push_back(dot(x, Vec3{1, 2, 3}));
    });
    for (const char* name : {"liquid", "velocity_x", "pressure"}) snapshot.cells[name];  // A rank may have no leaves.
    constexpr Real gas_density = 1e-3;
    const auto totals = [&](const BlockGrid& grid) {
      std::array<Real, 2> sums{};
      for_each_cell(grid, [&](Index row, const Vec3& /*x*/, Real volume) {
        const Real mass = volume * std::lerp(gas_density, 1.0, snapshot.cells["liquid"][row]);
        sums = {sums[0] + mass, sums[1] + mass * snapshot.cells["velocity_x"][row]};
      });
      world.sum(sums);
      return sums;
    };
    const std::array<Real, 2> before = totals(from);
    blocks::remap(from, to, gas_density, world, snapshot);
    for (const int i : {0, 1}) EXPECT_NEAR(totals(to)[i], before[i], 1e-12 * before[0]);
    for_each_cell(to, [&](Index row, const Vec3& x, Real /*volume*/) {
      ASSERT_NEAR(snapshot.cells["pressure"][row], dot(x, Vec3{1, 2, 3}), 1e-12);
      const Real fraction = snapshot.cells["liquid"][row];
      ASSERT_TRUE(0 <= fraction && fraction <= 1) << fraction;
    });
  }
}

}  // namespace
}  // namespace eddyline
