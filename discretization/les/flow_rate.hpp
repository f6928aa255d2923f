/// Holds the mean velocity along one direction with a uniform force, which it corrects after each step.
#pragma once

#include <functional>

#include "discretization/incompressible/state.hpp"

namespace eddyline {

class FlowRate {
 public:
  FlowRate(Device& device, const Communicator& communicator, Operators& operators, const Vec3& bulk_velocity);

  /// Collective. `start_with` starts the flow with a uniform velocity added; its last call gives the right mean.
  /// Throws `InputError` if nothing can flow that way.
  void start(const std::function<void(const Vec3&)>& start_with, const State& s);

  /// This rank's part of the mean, and its sum over the ranks.
  Real own_bulk(const State& s) const;
  void note(Real bulk) { earlier_bulk_ = std::exchange(bulk_, bulk); }
  /// Sets the force of the next step.
  void steer(const State& s);

  void observe(Observation& seen) const;
  void save(Snapshot& snapshot) const;
  void restore(const Snapshot& snapshot);

 private:
  /// Of the volume, between the centres of this rank's cells and the closed boundaries that face the flow.
  Real share_at_ends() const;

  Device& device_;
  Communicator communicator_;
  Operators& operators_;
  Real target_;
  Vec3 direction_;
  Array<Real> weights_;
  Real bulk_ = 0;
  Real earlier_bulk_ = 0;
  Real force_ = 0;
  Real earlier_force_ = 0;
  Real response_ = 1;  ///< The share of a uniform push that the projection leaves.
};

}  // namespace eddyline
