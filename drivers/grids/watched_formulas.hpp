/// The formulas of solids and refinements, as functions that do not throw. Each rank evaluates them at other points
/// while the grid is built, so their faults wait until all can throw together.
#pragma once

#include <fmt/core.h>

#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include <algorithm>
#include <atomic>
#include <mutex>
#include "core/parallel/collective.hpp"
#include "discretization/input/formula.hpp"

namespace eddyline {

/// The functions may outlive it, and any number of threads may call them at once.
class WatchedFormulas {
 public:
  /// Negative inside a solid.
  std::function<Real(const Vec3&)> inside(const Formula& formula) {
    return [watch = watches_.emplace_back(std::make_shared<Watch>(formula, false))](const Vec3& x) {
      const Real value = watch->formula(x);
      if (value != 0 && value != 1 && !watch->gave_other_than_truth) watch->gave_other_than_truth = true;
      if (!std::isnan(value)) return value;
      watch->note_fault(x);
      return Real{1};
    };
  }

  std::function<bool(const Vec3&)> condition(const Formula& formula) {
    return [watch = watches_.emplace_back(std::make_shared<Watch>(formula, true))](const Vec3& x) {
      const Real value = watch->formula(x);
      if (value != 0 && value != 1) watch->note_fault(x);
      return value == 1;
    };
  }

  /// Collective. Throws `InputError` if, so far, a formula was no number somewhere, a condition was neither 0 nor 1, or
  /// a solid's formula was nothing else.
  void require_sound(const Communicator& communicator) const {
    for (const std::shared_ptr<Watch>& watch : watches_) {
      const Formula& formula = watch->formula;
      collective_try(communicator, [&] {
        if (watch->fault) formula.holds_at(*watch->fault);  // It throws, and says why.
      });
      if (watch->is_condition || communicator.any(watch->gave_other_than_truth.load())) continue;
      throw InputError(
          formula.place(),
          fmt::format("{} gives only 0 or 1, as a comparison does, so it is negative nowhere", formula.quoted()),
          "a solid is where its formula is negative: for \"x^2 + y^2 < 1\" write \"x^2 + y^2 - 1\"");
    }
  }

 private:
  struct Watch {
    Watch(Formula watched, bool condition) : formula(std::move(watched)), is_condition(condition) {}

    void note_fault(const Vec3& x) {
      const std::scoped_lock lock(mutex);
      if (!fault || std::ranges::lexicographical_compare(x.component, fault->component)) fault = x;
    }

    Formula formula;
    bool is_condition;
    std::atomic<bool> gave_other_than_truth = false;  ///< A value that is neither 0 nor 1.
    std::mutex mutex;
    std::optional<Vec3> fault;  ///< The lowest point at which it failed, in whatever order the threads came to them.
  };

  std::vector<std::shared_ptr<Watch>> watches_;
};

}  // namespace eddyline
