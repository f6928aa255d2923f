#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "discretization/incompressible/operators.hpp"

namespace eddyline {

/// The force per unit mass: one vector, or a field if it varies in space.
class BodyForce {
 public:
  /// `inverse_width` is the largest of the rank's cells: half the surface over the volume. Collective, like `set_time`
  /// and `driving_rate`.
  BodyForce(Device& device, const Communicator& communicator, const Layout& layout,
            std::function<Vec3(Index row)> centre_of, Real inverse_width, VectorFunction function);

  void set_time(Real time);

  /// Adds a uniform force to the given one, in the place of the last.
  void set_drive(const Vec3& drive) { drive_ = drive; }

  Vec3 uniform() const { return function_.varies_in_space ? drive_ : drive_ + forces_.front(); }
  FieldView<const Real> field() const { return field_.view(); }
  Real largest() const { return largest_ + norm(drive_); }
  /// sqrt(|force| / width), for the largest force at a later time, less the baseline, and the narrowest cell.
  Real driving_rate(Real later, Baseline baseline) const;

 private:
  /// One for each of the rank's cells, or one for all.
  std::vector<Vec3> forces_at(Real time) const;

  Communicator communicator_;
  Index cells_;
  std::function<Vec3(Index row)> centre_of_;
  Real inverse_width_;
  VectorFunction function_;
  std::optional<Real> time_;
  std::vector<Vec3> forces_;
  Field<Real> field_;
  Real largest_ = 0;
  Vec3 drive_{};
};

}  // namespace eddyline
