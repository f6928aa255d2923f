#include "drivers/grids/watched_formulas.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/parallel/collective.hpp"

namespace eddyline {

std::function<Real(const Vec3&)> WatchedFormulas::inside(const Formula& formula) {
  return [watch = watches_.emplace_back(std::make_shared<Watch>(Watch{formula}))](const Vec3& x) {
    const Real value = watch->formula(x);
    if (value != 0 && value != 1) watch->gave_other_than_truth = true;
    if (!std::isnan(value)) return value;
    if (!watch->fault) watch->fault = x;
    return Real{1};
  };
}

std::function<bool(const Vec3&)> WatchedFormulas::condition(const Formula& formula) {
  return [watch = watches_.emplace_back(std::make_shared<Watch>(Watch{formula, true}))](const Vec3& x) {
    const Real value = watch->formula(x);
    if (value != 0 && value != 1 && !watch->fault) watch->fault = x;
    return value == 1;
  };
}

void WatchedFormulas::require_sound(const Communicator& communicator) const {
  for (const std::shared_ptr<Watch>& watch : watches_) {
    const Formula& formula = watch->formula;
    collective_try(communicator, [&] {
      if (watch->fault) formula.holds_at(*watch->fault);  // It throws, and says why.
    });
    if (watch->is_condition || communicator.any(watch->gave_other_than_truth)) continue;
    throw InputError(
        formula.place(),
        fmt::format("\"{}\" gives only 0 or 1, as a comparison does, so it is negative nowhere", formula.text()),
        "a solid is where its formula is negative: for \"x^2 + y^2 < 1\" write \"x^2 + y^2 - 1\"");
  }
}

}  // namespace eddyline
