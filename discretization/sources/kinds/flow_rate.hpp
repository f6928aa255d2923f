#pragma once

#include "discretization/fields/cell_values.hpp"
#include "discretization/input/tables.hpp"
#include "discretization/sources/source.hpp"
#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline {

/// Holds the mean velocity along one direction with a uniform force, which it corrects after each step.
template <class T>
class FlowRateControl final : public Source<T> {
 public:
  FlowRateControl(const SourceContext<T>& context, const Vec3& bulk_velocity)
      : geometry_(context.geometry),
        state_(context.state),
        target_(norm(bulk_velocity)),
        direction_(bulk_velocity / target_),
        weights_(geometry_.device(), converted<T>(fluid_weights(geometry_.cells()))) {}

  SourceTerms<T> terms() override { return {{force_ * direction_}}; }
  Real largest() const override { return std::abs(force_); }

  /// Throws `InputError` if nothing can flow that way.
  void adjust_start(const StartWith& start_with) override {
    const Communicator& ranks = geometry_.communicator();
    const Real given = ranks.sum(own_bulk());
    start_with(target_ * direction_);
    response_ = (ranks.sum(own_bulk()) - given) / target_;
    // Between two closed ends, the cells at each keep half of the push.
    if (!(response_ > 1.5 * ranks.sum(share_at_ends()) + 1e-4)) {
      throw InputError({}, "no force can hold the bulk velocity: the fluid has no way through in that direction",
                       "make the mesh periodic along it");
    }
    start_with((target_ - given) / response_ * direction_);
  }

  void add_totals(DeferredTotals& totals) override {
    earlier_bulk_ = std::exchange(bulk_, own_bulk());
    totals.sum(bulk_);
  }

  /// Gains of one would cancel the drift and the error in a step, but are unstable with Adams-Bashforth.
  void end_step() override {
    earlier_force_ = force_;
    force_ +=
        (0.5 * (earlier_bulk_ - bulk_) / state_.clock.dt + 0.25 * (target_ - bulk_) / state_.nominal_dt) / response_;
  }

  void measure(Readings& row) const override {
    row.add(bulk_, "bulk_velocity");
    row.add(earlier_force_, "driving_force");
  }

  void save(Snapshot& snapshot) const override {
    snapshot.numbers["flow_rate"] = {force_, earlier_force_, response_, direction_[0], direction_[1], direction_[2]};
  }

  void restore(const Snapshot& snapshot) override {
    const std::vector<Real> saved =
        snapshot.numbers.contains("flow_rate") ? saved_entry(snapshot.numbers, "flow_rate", 6) : std::vector<Real>(6);
    if (norm(Vec3{saved[3], saved[4], saved[5]} - direction_) > 1e-9) {
      throw InputError({}, "a restart cannot add a bulk velocity, or turn it",
                       "start a new run from this one with initial.checkpoint");
    }
    force_ = saved[0];
    earlier_force_ = saved[1];
    response_ = saved[2];
  }

 private:
  /// This rank's part of the mean.
  Real own_bulk() const {
    Real sum = 0;
    for (int axis = 0; axis < state_.u.components(); ++axis) {
      if (direction_[axis] == 0) continue;
      const Dot<T> kernel{weights_.view(), state_.u.view().component(axis)};
      sum += direction_[axis] * reduce(geometry_.device(), geometry_.cells().rows(), kernel).sum(0);
    }
    return sum;
  }

  /// Of the volume, between the centres of this rank's cells and the closed boundaries that face the flow.
  Real share_at_ends() const {
    Real volume = 0;
    for (const BoundaryFace& face : geometry_.boundaries().faces()) {
      if (geometry_.boundaries().condition_of(face).is_open()) continue;
      volume += square(dot(face.normal, direction_)) * face.area * face.distance;
    }
    return volume / geometry_.cells().total_volume();
  }

  Geometry& geometry_;
  const State<T>& state_;
  Real target_;
  Vec3 direction_;
  Array<T> weights_;
  Real bulk_ = 0;
  Real earlier_bulk_ = 0;
  Real force_ = 0;
  Real earlier_force_ = 0;  ///< That held it in the last step.
  Real response_ = 1;       ///< The share of a uniform push that the projection leaves.
};

struct BulkVelocity {
  Vec3 velocity{};

  // clang-format off
  static std::vector<TableKeys> keys() {
    return {{.name = "fluid", .physics = Physics::one_phase, .keys = {
              {.name = "bulk_velocity", .type = KeyType::vector, .unit = "m/s", .otherwise = "none",
               .meaning = "A uniform force along it holds the fluid's mean velocity in that direction."}}}};
  }
  // clang-format on

  static std::vector<BulkVelocity> read(const Tables& tables) {
    const Section fluid = tables.one("fluid");
    if (!fluid.has("bulk_velocity")) return {};
    const Vec3 given = fluid.vector("bulk_velocity");
    if (norm(given) == 0) fluid.refuse("bulk_velocity", "cannot be zero, which has no direction");
    return {{given}};
  }

  template <class T>
  std::unique_ptr<Source<T>> make(const SourceContext<T>& context) const {
    return std::make_unique<FlowRateControl<T>>(context, velocity);
  }
};

}  // namespace eddyline
