/// The piecewise linear interface (PLIC) of a cell.
#include <gmock/gmock.h>

#include <random>

#include "discretization/grids/blocks/plic.hpp"

namespace eddyline {
namespace {

TEST(PlicPlane, InvertsItselfAndSplitsIntoItsSlabs) {
  std::mt19937 random(1);
  std::uniform_real_distribution<Real> draw(0, 1);
  for (int trial = 0; trial < 20000; ++trial) {
    const auto component = [&] { return std::pow(2 * draw(random) - 1, trial % 3 == 0 ? 15 : 1); };
    const Vec3 normal{component(), trial % 7 == 0 ? 0 : component(), 1e-3 + draw(random)};
    const Real fraction = std::pow(draw(random), 1 + trial % 5);
    const blocks::PlicPlane<3> cut(normal);
    ASSERT_NEAR(cut.fraction_at(cut.offset_for(fraction)), fraction, 1e-12);

    const Real depth = draw(random);
    const auto in_slab = [&](Real end) {
      return std::abs(end) * blocks::fraction_in_slab(normal, fraction, trial % 3, end);
    };
    ASSERT_NEAR(in_slab(depth) + in_slab(depth - 1), fraction, 1e-11);

    if (fraction < 1e-3) continue;
    const std::vector<Vec3> polygon = blocks::interface_polygon(normal, fraction, {}, {1, 1, 1}, 3);
    Vec3 area{};
    for (std::size_t i = 0; i < polygon.size(); ++i) area += cross(polygon[i], polygon[(i + 1) % polygon.size()]) / 2;
    ASSERT_LT(norm(area - cut.growth_at(cut.offset_for(fraction)) * normal), 1e-9);
  }
}

}  // namespace
}  // namespace eddyline
