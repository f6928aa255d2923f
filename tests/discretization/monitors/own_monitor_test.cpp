/// A monitor that is defined outside the library.
#include <gmock/gmock.h>

#include "discretization/fields/cell_values.hpp"
#include "discretization/monitors/monitor.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/flows.hpp"

namespace eddyline {
namespace {

/// The mean velocity along x, and its integral over time by the trapezoidal rule.
template <class T>
class TravelMonitor final : public Monitor {
 public:
  explicit TravelMonitor(const Observed<T>& flow)
      : cells_(flow.cells),
        state_(flow.equations->state),
        weights_(cells_.device(), converted<T>(fluid_weights(cells_))) {}

  void update() override {
    own_speed_ = reduce(cells_.device(), cells_.rows(), Dot<T>{weights_.view(), state_.u.view().component(0)}).sum(0);
    const Real earlier = std::exchange(speed_, cells_.communicator().sum(own_speed_));
    distance_ += state_.clock.dt * (earlier + speed_) / 2;
  }

  void measure(Readings& row) override {
    row.add_sum(own_speed_, "mean_speed");
    row.add(distance_, "distance");
  }

  void save(Snapshot& snapshot) const override { snapshot.numbers["distance"] = {distance_}; }
  void restore(const Snapshot& snapshot) override { distance_ = saved_entry(snapshot.numbers, "distance", 1)[0]; }

 private:
  const Cells& cells_;
  const State<T>& state_;
  Array<T> weights_;
  Real own_speed_ = 0;
  Real speed_ = 0;
  Real distance_ = 0;
};

struct Travel {
  template <class T>
  std::unique_ptr<Monitor> make(const Observed<T>& flow) const {
    return std::make_unique<TravelMonitor<T>>(flow);
  }
};

using OwnMonitorOnRanks = OnDevices;
ON_ALL_DEVICES(OwnMonitorOnRanks);

/// u = 1 + 2 t, so the distance is t + t^2 to round-off, but only if the monitor sees each state exactly once.
TEST_P(OwnMonitorOnRanks, SeesEachStateOnceAndGoesOnAfterARestart) {
  const auto check = [&](const auto& grid) {
    FlowSettings settings = walled(grid, 0);
    settings.initial.velocity = uniform({1, 0, 0});
    settings.sources = {BodyForce{uniform({2, 0, 0})}};
    settings.monitors = {Travel{}};
    Trial first(device(), Communicator::world(), grid, settings);
    first->start();
    EXPECT_NEAR(first.reading("mean_speed"), 1, 1e-12);
    first.run_to(0.25);
    Trial second(device(), Communicator::world(), grid, settings);
    second->restore(first->save());
    EXPECT_EQ(second.readings(), first.readings());
    second.run_to(0.5);
    EXPECT_NEAR(second.reading("mean_speed"), 2, 1e-12);
    EXPECT_NEAR(second.reading("distance"), 0.75, 1e-12);
  };
  Box box{.dimension = 2, .cells = {24, 8, 1}, .periodic = {true, true, false}};
  check(make_block_grid(box, {}, {}, Communicator::world()));
  box.grading = {2, 1.5, 1};
  check(make_box(box));
}

}  // namespace
}  // namespace eddyline
