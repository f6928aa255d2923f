/// How far the mean velocity of an inflow has carried its eddies.
#pragma once

#include <span>
#include <vector>

#include "core/parallel/communicator.hpp"
#include "discretization/boundaries/boundary_condition.hpp"
#include "discretization/boundaries/boundary_face.hpp"

namespace eddyline {

/// The integral of that velocity is a function of time alone, so it does not depend on the steps, and a restart needs
/// no state. Every call is collective.
class Drift {
 public:
  /// `faces` are the rank's of an inflow with a fluctuation.
  Drift(const Communicator& communicator, const BoundaryCondition& inflow, std::span<const BoundaryFace> faces);

  bool stands_still() const { return !velocity_.varies_in_time && norm(marks_[0].velocity) == 0; }
  Vec3 at(Real time);

 private:
  struct Mark {
    Real time;
    Vec3 velocity;
    Vec3 distance;
  };

  Vec3 mean_velocity(Real time) const;
  /// The flow crosses a cell from one mark to the next, so they resolve what the steps do.
  Real time_after(const Mark& mark) const;
  Mark advanced(const Mark& from, Real time) const;

  Communicator communicator_;
  VectorFunction velocity_;
  std::vector<BoundaryFace> faces_;
  Real area_ = 0;
  Real depth_ = 0;  ///< Of its cells.
  Real least_speed_ = 0;
  std::vector<Mark> marks_;  ///< The trapezoidal rule's, as far as they have been needed.
};

}  // namespace eddyline
