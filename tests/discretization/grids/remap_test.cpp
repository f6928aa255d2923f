/// Remapping between two grids of adaptive mesh refinement (AMR).
#include <gmock/gmock.h>

#include <cmath>

#include "discretization/grids/blocks/amr/refinement_tags.hpp"
#include "discretization/grids/blocks/amr/remap.hpp"
#include "meshes/forest/block_grid.hpp"
#include "tests/support/devices.hpp"

namespace eddyline {
namespace {

template <class Visit>
void for_each_cell(const BlockGrid& grid, const Visit& visit) {
  const int cells = grid.forest.cells_per_leaf();
  for (Index row = 0; row < grid.part.leaf_count() * cells; ++row) {
    const Index leaf = grid.part.leaves[row / cells];
    visit(row, grid.forest.cell_centre(leaf * cells + row % cells),
          std::ldexp(1, -grid.forest.dimension() * grid.forest.leaves()[leaf].level));
  }
}

using RemapOnRanks = OnDevices;
ON_ALL_DEVICES(RemapOnRanks);

TEST_P(RemapOnRanks, KeepsMassAndMomentumAndALinearProfile) {
  const Communicator world = Communicator::world();
  for (const int dimension : {2, 3}) {
    const Box box{.dimension = dimension, .cells = {16, 8, 8}};
    const BlockGrid from =
        make_block_grid(box, {}, {{dimension == 2 ? 5 : 2, Bounds{{0, 0, -1}, {0.1, 0.1, 0.1}}}}, world);
    const BlockGrid to = make_block_grid(box, {}, {{2, Bounds{{0.9, 0.9, -1}, {1, 1, 0.1}}}}, world);
    std::map<std::string, std::vector<Real>> cells;
    for_each_cell(from, [&](Index /*row*/, const Vec3& x, Real /*volume*/) {
      cells["liquid"].push_back(square(std::sin(40 * x[0] + 9 * x[1])));
      cells["velocity_x"].push_back(std::cos(31 * x[1] + 17 * x[0] + x[2]));
      cells["pressure"].push_back(dot(x, Vec3{1, 2, 3}));
    });
    constexpr Real gas_density = 1e-3;
    const auto totals = [&](const BlockGrid& grid) {
      std::array<Real, 2> sums{};
      for_each_cell(grid, [&](Index row, const Vec3& /*x*/, Real volume) {
        const Real mass = volume * std::lerp(gas_density, 1.0, cells["liquid"][row]);
        sums = {sums[0] + mass, sums[1] + mass * cells["velocity_x"][row]};
      });
      world.sum(sums);
      return sums;
    };
    const std::array<Real, 2> before = totals(from);
    Array<Real> liquid(device(), cells["liquid"]);
    Array<Real> velocity(device(), cells["velocity_x"]);
    Array<Real> pressure(device(), cells["pressure"]);
    const std::array<CellArray, 3> arrays{{{"velocity_x", Remap::by_mass, velocity.view()},
                                           {"liquid", Remap::plic, liquid.view()},
                                           {"pressure", Remap::by_volume, pressure.view()}}};
    for (const auto& [name, values] : blocks::remap(device(), from, to, arrays, gas_density, world))
      cells[name] = values.download();
    for (const int i : {0, 1}) EXPECT_NEAR(totals(to)[i], before[i], 1e-12 * before[0]);
    for_each_cell(to, [&](Index row, const Vec3& x, Real /*volume*/) {
      ASSERT_NEAR(cells["pressure"][row], dot(x, Vec3{1, 2, 3}), 1e-12);
      const Real fraction = cells["liquid"][row];
      ASSERT_TRUE(0 <= fraction && fraction <= 1) << fraction;
    });
  }
}

TEST_P(RemapOnRanks, AsksForFinerBlocksWhereTheVorticityIsAboveItsThreshold) {
  const Communicator world = Communicator::world();
  for (const int dimension : {2, 3}) {
    const BlockGrid grid = make_block_grid({.dimension = dimension, .cells = {64, 16, 8}}, {}, {}, world);
    // The last component of u is x^2 / 2. The vorticity is then x, and the cells' largest size 1/16 or 1/8.
    std::vector<Real> values;
    for_each_cell(grid, [&](Index /*row*/, const Vec3& x, Real /*volume*/) { values.push_back(square(x[0]) / 2); });
    const Array<Real> shear(device(), values);
    const Array<Real> zero(device(), shear.size());
    Vec<View<const Real>, 3> u{zero.view(), zero.view(), zero.view()};
    u[dimension - 1] = shear.view();
    for (const Real x : {0.7, 1.0}) {
      blocks::RefinementTags tags;
      blocks::tag_vorticity(device(), grid, u, x / (dimension == 2 ? 16 : 8), 1, tags);
      Real first = 16;
      for (const Leaf& block : tags.wanted) first = block.level == 1 ? std::min<Real>(first, block.position[0]) : first;
      // Cell 45 is the first beyond 0.7. With a margin of four finer cells, that is in block (2 * 45 - 4) / 8.
      EXPECT_EQ(-world.max(-first), x < 1 ? 10 : 16);
      EXPECT_EQ(world.any(tags.lacks_needed), x < 1);
    }
  }
}

}  // namespace
}  // namespace eddyline
