/// Random eddies, and the synthetic turbulence of an inflow.
#include <gmock/gmock.h>

#include "discretization/boundaries/boundaries.hpp"
#include "discretization/fields/eddies.hpp"
#include "discretization/grids/unstructured/mesh_cells.hpp"
#include "tests/discretization/both_grids.hpp"

namespace eddyline {
namespace {

Vec3 sum_of_modes(const Mode* modes, const Vec3& x) {
  Real sum[3][1]{};
  add_modes<1>(modes, {{x[0]}, {x[1]}, {x[2]}}, sum);
  return {sum[0][0], sum[1][0], sum[2][0]};
}

using testing::DoubleNear;
using testing::Pointwise;

TEST(RandomModes, HaveNoDivergenceAndAVarianceOfOne) {
  for (const int dimension : {2, 3}) {
    const std::vector<Mode> modes = random_modes({0.5, 7}, dimension);
    for (const Mode& mode : modes) {
      EXPECT_NEAR(dot(mode.wave, mode.amplitude), 0, 1e-13);
      EXPECT_THAT(2 * pi / norm(mode.wave), DoubleNear(0.3125, 0.1876));
    }
    constexpr int points = 20000;
    Vec3 variance{};
    for (int i = 0; i < points; ++i) {
      const Vec3 u = sum_of_modes(modes.data(), i * Vec3{0.7548, 0.5698, 0.4142});
      for (int axis = 0; axis < 3; ++axis) variance[axis] += square(u[axis]) / points;
    }
    EXPECT_LT(norm(variance - Vec3{1, 1, dimension - 2.0}), 0.05);  // Three standard errors.
    EXPECT_GT(norm(sum_of_modes(modes.data(), {}) - sum_of_modes(random_modes({0.5, 8}, dimension).data(), {})), 0.01);
  }
}

using SyntheticTurbulence = OnOneCpu;

TEST_F(SyntheticTurbulence, HasItsSizeAndNoNetFlow) {
  on_both_grids({.dimension = 2, .upper = {0.125, 1, 1}, .cells = {8, 48, 1}}, [&](const auto& grid) {
    FlowSettings settings = walled(grid, 1e-4);
    settings.boundaries[0] = Inflow::condition(uniform({1, 0, 0}));
    settings.boundaries[0].fluctuation = {uniform({0.05, 0.05, 0}), {0.4, 1}};
    settings.boundaries[1] = Outflow::condition();
    settings.boundaries[2] = settings.boundaries[3] = Slip::condition();
    settings.statistics = {.start = 0.2, .homogeneous = {false, true, false}};
    Trial trial = started(grid, settings);
    trial.run_to(3);
    Real flow = 0;
    const std::vector<Real> fluxes = trial->save().cells.at("velocity_x");
    for (const Real u : fluxes) flow += u / std::ssize(fluxes);
    EXPECT_NEAR(flow, 1, 1e-4);  // A net flow of the eddies would be about 1e-2.
    const std::vector<NamedField> profile = trial->profiles().at(0).columns;
    for (const char* name : {"uu", "vv"}) EXPECT_NEAR(std::sqrt(named(profile, name)[1]), 0.05, 0.008) << name;
  });
}

/// A speed of 2 t has carried the eddies as far at t = 1 as a speed of one.
TEST_F(SyntheticTurbulence, MovesWithAnInflowThatStartsFromRest) {
  const std::unique_ptr<Device> device = open_device(DeviceKind::cpu);
  const Mesh mesh = make_box({.dimension = 2, .cells = {1, 1, 1}});
  const CellTable table(mesh, Communicator::serial());
  const MeshCells cells(*device, Communicator::serial(), *table.subdomain);
  std::vector<BoundaryFace> faces(32, {.normal = {-1}, .area = 1 / 32.0, .inverse_depth = 32});
  for (int i = 0; i < 32; ++i) faces[i].centre = {0, i / 32.0};
  const auto given_at = [&](const std::vector<Real>& times, const VectorFunction& velocity, Real size = 0.1) {
    BoundaryCondition inflow = Inflow::condition(velocity);
    inflow.fluctuation = {uniform({size, size, 0}), {0.5, 1}};
    Boundaries boundaries(cells, {"inlet"}, {inflow}, faces);
    for (const Real time : times) boundaries.set_time(time);
    const Real* const v = boundaries.given_velocities().component(1).data;
    return std::vector(v, v + faces.size());
  };
  const VectorFunction ramp{[](const Vec3& /*x*/, Real t) { return Vec3{2 * t}; }, false, true};
  const std::vector<Real> steady = given_at({1}, uniform({1, 0, 0}));
  EXPECT_THAT(given_at({1}, ramp), Pointwise(DoubleNear(1e-12), steady));
  EXPECT_THAT(given_at({0.9}, ramp), testing::Not(Pointwise(DoubleNear(0.05), steady)));
  EXPECT_EQ(given_at({0, 0.3, 2, 1}, ramp), given_at({1}, ramp));
  const VectorFunction pulse{[](const Vec3& /*x*/, Real t) { return Vec3{1 + 0.5 * std::sin(2 * pi * t)}; }, false,
                             true};
  // Weak eddies too, to a fifth of a cell after 96.
  EXPECT_THAT(given_at({3}, pulse, 1e-3), Pointwise(DoubleNear(3e-4), given_at({3}, uniform({1, 0, 0}), 1e-3)));
  EXPECT_THROW(given_at({0}, uniform({})), InputError);
}

}  // namespace
}  // namespace eddyline
