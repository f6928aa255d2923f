/// The formulas of solids and refinements, as functions that do not throw. Each rank evaluates them at other points
/// while the grid is built, so their faults wait until all can throw together.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/parallel/communicator.hpp"
#include "discretization/input/formula.hpp"

namespace eddyline {

/// The functions may outlive it.
class WatchedFormulas {
 public:
  /// Negative inside a solid.
  std::function<Real(const Vec3&)> inside(const Formula& formula);
  std::function<bool(const Vec3&)> condition(const Formula& formula);

  /// Collective. Throws `InputError` if, so far, a formula was no number somewhere, a condition was neither 0 nor 1, or
  /// a solid's formula was nothing else.
  void require_sound(const Communicator& communicator) const;

 private:
  struct Watch {
    Formula formula;
    bool is_condition = false;
    bool gave_other_than_truth = false;  ///< A value that is neither 0 nor 1.
    std::optional<Vec3> fault;           ///< The first point at which it failed.
  };

  std::vector<std::shared_ptr<Watch>> watches_;
};

}  // namespace eddyline
