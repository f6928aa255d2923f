/// A source that is defined outside the library: Darcy drag.
#include <gmock/gmock.h>

#include "discretization/sources/source.hpp"
#include "tests/discretization/both_grids.hpp"
#include "tests/support/devices.hpp"

namespace eddyline {
namespace {

template <class T>
class DarcySource final : public Source<T> {
 public:
  DarcySource(const Cells& cells, Real k) : k_(cells.device(), std::vector<T>(cells.count(), static_cast<T>(k))) {}

  SourceTerms<T> terms() override { return {.drag = k_.view()}; }

 private:
  Array<T> k_;
};

/// The force -k u.
struct Darcy {
  Real k = 0;

  template <class T>
  std::unique_ptr<Source<T>> make(const SourceContext<T>& context) const {
    return std::make_unique<DarcySource<T>>(context.geometry.cells(), k);
  }
};

constexpr std::array drag_schemes{TimeScheme::rk4, TimeScheme::rk3, TimeScheme::ab2};
const Box drag_box{.dimension = 2, .cells = {8, 8, 1}, .periodic = {true, true, false}};

class OwnSource : public OnDevices {
 protected:
  template <class Grid>
  Trial after_steps(const Grid& grid, const FlowSettings& settings, int steps, Real dt) {
    Trial trial(device(), Communicator::serial(), grid, settings);
    trial->start();
    for (int step = 0; step < steps; ++step) trial.step(dt);
    return trial;
  }
};
ON_ALL_DEVICES(OwnSource);

/// u = exp(-k t), where k is the sum of two sources'. Euler's implicit method is off by k^2 t dt / 2 of that, or by
/// less where a step has several stages.
TEST_P(OwnSource, DragDampsAStreamAtFirstOrder) {
  on_both_grids(drag_box, [&](const auto& grid) {
    for (const TimeScheme scheme : drag_schemes) {
      FlowSettings settings = walled(grid, 0);
      settings.time.scheme = scheme;
      settings.initial.velocity = uniform({0.6, 0.8, 0});
      settings.sources = {Darcy{1.5}, Darcy{0.5}};
      const auto error = [&](int steps) {
        Trial trial = after_steps(grid, settings, steps, 0.5 / steps);
        return trial.error([](Index /*cell*/) { return std::exp(-1.0) * Vec3{0.6, 0.8, 0}; });
      };
      const Real fine = error(40);
      EXPECT_LT(fine, std::exp(-1.0) / 80);
      EXPECT_NEAR(std::log2(error(20) / fine), 1, 0.1);
    }
  });
}

/// An explicit method would blow up beyond k dt = 2.8. The slowest of these runs leaves 1.5^-80 of the start.
TEST_P(OwnSource, DragBalancesAForceAtAnyStep) {
  on_both_grids(drag_box, [&](const auto& grid) {
    for (const TimeScheme scheme : drag_schemes) {
      for (const Real k_dt : {0.5, 50.0}) {
        FlowSettings settings = walled(grid, 0);
        settings.time.scheme = scheme;
        settings.sources = {BodyForce{uniform({3e3, -4e3, 0})}, Darcy{1e4}};
        Trial trial = after_steps(grid, settings, 80, k_dt / 1e4);
        EXPECT_LT(trial.error([](Index /*cell*/) { return Vec3{0.3, -0.4, 0}; }), 1e-12) << k_dt;
      }
    }
  });
}

/// Brinkman's channel flow: u = (F / k) (1 - cosh(s (y - 1/2)) / cosh(s / 2)), with s^2 = k / nu. The error in space is
/// (s h)^2 / 8 = 0.012 at the walls, and less within. By t = 1.2 the start has decayed to 1e-12.
TEST_P(OwnSource, DragAndViscosityHaveASteadyStateThatDoesNotDependOnTheStep) {
  on_both_grids(plane_channel(16), [&](const auto& grid) {
    FlowSettings settings = walled(grid, 1);
    settings.sources = {BodyForce{uniform({25, 0, 0})}, Darcy{25}};
    Trial reference = after_steps(grid, settings, 750, 0.0016);
    EXPECT_LT(reference.error([&](Index cell) {
      return Vec3{1 - std::cosh(5 * (centre_of(grid, cell)[1] - 0.5)) / std::cosh(2.5)};
    }),
              0.012);
    const std::vector<Vec3> u = reference.velocity();
    settings.time.scheme = TimeScheme::rk3;
    EXPECT_LT(after_steps(grid, settings, 1200, 0.001).error([&](Index cell) { return u[cell]; }), 1e-11);
  });
}

}  // namespace
}  // namespace eddyline
