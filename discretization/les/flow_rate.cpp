#include "discretization/les/flow_rate.hpp"

#include "core/device/launch.hpp"
#include "core/error.hpp"
#include "discretization/incompressible/body_force.hpp"
#include "discretization/incompressible/boundaries.hpp"
#include "discretization/incompressible/cell_values.hpp"

namespace eddyline {

FlowRate::FlowRate(Device& device, const Communicator& communicator, Operators& operators, const Vec3& bulk_velocity)
    : device_(device),
      communicator_(communicator),
      operators_(operators),
      target_(norm(bulk_velocity)),
      direction_(bulk_velocity / target_),
      weights_(device, fluid_weights(operators)) {}

void FlowRate::start(const std::function<void(const Vec3&)>& start_with, const State& s) {
  // Between two closed ends, the cells at each keep half of the push.
  const Real least_response = 1.5 * communicator_.sum(share_at_ends()) + 1e-4;
  const auto bulk_with = [&](Real shift) {
    start_with(shift * direction_);
    return communicator_.sum(own_bulk(s));
  };
  const Real given = bulk_with(0);
  response_ = (bulk_with(target_) - given) / target_;
  if (!(response_ > least_response)) {
    throw InputError({}, "no force can hold the bulk velocity: the fluid has no way through in that direction",
                     "make the mesh periodic along it");
  }
  start_with((target_ - given) / response_ * direction_);
}

Real FlowRate::share_at_ends() const {
  Real share = 0;
  for (const BoundaryFace& face : operators_.boundaries().faces()) {
    if (operators_.boundaries().conditions()[face.boundary].type == BoundaryType::outflow) continue;
    share += square(dot(face.normal, direction_)) * face.area * face.distance / operators_.total_volume();
  }
  return share;
}

Real FlowRate::own_bulk(const State& s) const {
  Real sum = 0;
  for (int axis = 0; axis < s.u.components(); ++axis) {
    if (direction_[axis] == 0) continue;
    const Dot<Real> kernel{weights_.view(), s.u.view().component(axis)};
    sum += direction_[axis] * reduce(device_, {0, operators_.layout().cells}, kernel).sum(0);
  }
  return sum;
}

/// Gains of one would cancel the drift and the error in a step, but are unstable with Adams-Bashforth.
void FlowRate::steer(const State& s) {
  earlier_force_ = force_;
  force_ += (0.5 * (earlier_bulk_ - bulk_) / s.clock.dt + 0.25 * (target_ - bulk_) / s.nominal_dt) / response_;
  operators_.force().set_drive(force_ * direction_);
}

void FlowRate::observe(Observation& seen) const {
  seen.bulk_velocity = bulk_;
  seen.driving_force = earlier_force_;
}

void FlowRate::save(Snapshot& snapshot) const {
  snapshot.numbers["flow_rate"] = {force_, earlier_force_, response_, direction_[0], direction_[1], direction_[2]};
}

void FlowRate::restore(const Snapshot& snapshot) {
  const std::vector<Real> saved =
      snapshot.numbers.contains("flow_rate") ? saved_entry(snapshot.numbers, "flow_rate", 6) : std::vector<Real>(6);
  if (norm(Vec3{saved[3], saved[4], saved[5]} - direction_) > 1e-9) {
    throw InputError({}, "a restart cannot add a bulk velocity, or turn it",
                     "start a new run from this one with initial.checkpoint");
  }
  force_ = saved[0];
  earlier_force_ = saved[1];
  response_ = saved[2];
  operators_.force().set_drive(force_ * direction_);
}

}  // namespace eddyline
