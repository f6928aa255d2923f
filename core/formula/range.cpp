#include "core/formula/range.hpp"

#include <algorithm>
#include <array>
#include <numbers>

namespace eddyline::formula {
namespace {

/// Of the library's functions, relative to their values. Arithmetic keeps the order of numbers, and needs none.
constexpr Real function_error = 1e-14;

bool holds_zero(const Interval& a) { return !(a.lower > 0 || a.upper < 0); }
bool is_zero(const Interval& a) { return a.lower == 0 && a.upper == 0; }

Interval hull(std::initializer_list<Real> values) {
  if (!std::ranges::all_of(values, [](Real value) { return std::isfinite(value); })) return {};
  return {std::min(values), std::max(values)};
}

Interval truth(bool always, bool never) { return {always ? 1.0 : 0.0, never ? 0.0 : 1.0}; }

Interval magnitude(const Interval& a) {
  const Interval ends = hull({std::abs(a.lower), std::abs(a.upper)});
  return {holds_zero(a) ? 0 : ends.lower, ends.upper};
}

/// Of a function that is monotonic in each argument.
Interval at_corners(Operation operation, const Interval& a, const Interval& b) {
  const Instruction instruction{.operation = operation, .operands = {0, 1}};
  const auto at = [&](Real x, Real y) { return execute(&instruction, 1, &x, {x, y, 0}, 0); };
  const Interval range =
      b.lower == b.upper
          ? hull({at(a.lower, b.lower), at(a.upper, b.lower)})
          : hull({at(a.lower, b.lower), at(a.upper, b.lower), at(a.lower, b.upper), at(a.upper, b.upper)});
  return {range.lower - function_error * std::abs(range.lower), range.upper + function_error * std::abs(range.upper)};
}

/// Of a sine or a cosine, which has a crest at that angle.
Interval wave_range(Operation operation, Real crest, const Interval& a) {
  const auto passes = [&](Real angle) {
    constexpr Real period = 2 * std::numbers::pi;
    return std::floor((a.upper - angle) / period + 1e-9) >= (a.lower - angle) / period - 1e-9;
  };
  if (magnitude(a).upper > 1e5) return {-1, 1};
  const Interval ends = at_corners(operation, a, {0, 0});
  return {passes(crest + std::numbers::pi) ? -1 : ends.lower - function_error,
          passes(crest) ? 1 : ends.upper + function_error};
}

Interval power_range(const Interval& base, const Interval& exponent) {
  const bool is_whole = exponent.lower == exponent.upper && exponent.lower == std::round(exponent.lower);
  if ((holds_zero(base) && exponent.lower <= 0) || (base.lower < 0 && !is_whole)) return {};
  return at_corners(Operation::power, is_whole && std::fmod(exponent.lower, 2) == 0 ? magnitude(base) : base, exponent);
}

/// Of operands that are known. `b` is of no account to an operation that has one.
Interval function_range(Operation operation, const Interval& a, const Interval& b) {
  switch (operation) {
    case Operation::copy: return a;
    case Operation::negate: return {-a.upper, -a.lower};
    case Operation::abs: return magnitude(a);
    case Operation::square: return hull({square(magnitude(a).lower), square(magnitude(a).upper)});
    case Operation::sqrt: return hull({std::sqrt(a.lower), std::sqrt(a.upper)});
    case Operation::add: return hull({a.lower + b.lower, a.upper + b.upper});
    case Operation::subtract: return hull({a.lower - b.upper, a.upper - b.lower});
    case Operation::multiply: return hull({a.lower * b.lower, a.lower * b.upper, a.upper * b.lower, a.upper * b.upper});
    case Operation::divide: return holds_zero(b) ? Interval() : at_corners(operation, a, b);
    case Operation::min: return {std::min(a.lower, b.lower), std::min(a.upper, b.upper)};
    case Operation::max: return {std::max(a.lower, b.lower), std::max(a.upper, b.upper)};
    case Operation::power: return power_range(a, b);
    case Operation::atan2: return b.lower > 0 || !holds_zero(a) ? at_corners(operation, a, b) : Interval{-3.2, 3.2};
    case Operation::sin: return wave_range(operation, std::numbers::pi / 2, a);
    case Operation::cos: return wave_range(operation, 0, a);
    case Operation::tan:
      return a.upper - a.lower < 3 && std::tan(a.lower) <= std::tan(a.upper) ? at_corners(operation, a, b) : Interval();
    case Operation::cosh: return at_corners(operation, magnitude(a), b);
    case Operation::less: return truth(a.upper < b.lower, a.lower >= b.upper);
    case Operation::less_or_equal: return truth(a.upper <= b.lower, a.lower > b.upper);
    case Operation::greater: return function_range(Operation::less, b, a);
    case Operation::greater_or_equal: return function_range(Operation::less_or_equal, b, a);
    case Operation::equal: return truth(false, a.upper < b.lower || b.upper < a.lower);
    case Operation::unequal: return truth(a.upper < b.lower || b.upper < a.lower, false);
    case Operation::both: return truth(!holds_zero(a) && !holds_zero(b), is_zero(a) || is_zero(b));
    case Operation::either: return truth(!holds_zero(a) || !holds_zero(b), is_zero(a) && is_zero(b));
    case Operation::cube:
    case Operation::sign:
    case Operation::rint:
    case Operation::exp:
    case Operation::log:
    case Operation::log2:
    case Operation::log10:
    case Operation::asin:
    case Operation::acos:
    case Operation::atan:
    case Operation::sinh:
    case Operation::tanh:
    case Operation::asinh:
    case Operation::acosh:
    case Operation::atanh: return at_corners(operation, a, b);
    default: return {};
  }
}

}  // namespace

Interval range_of(const Program& program, const Vec3& lower, const Vec3& upper) {
  std::array<Interval, slot_count> slots;
  for (int axis = 0; axis < 3; ++axis) slots[axis] = hull({lower[axis], upper[axis]});
  slots[time_slot] = {0, 0};
  constexpr Interval unused{0, 0};
  Interval range;
  for (const Instruction& instruction : program.for_points()) {
    const Operation operation = instruction.operation;
    slots[constant_slot] = hull({instruction.constant});
    const Interval& a = slots[instruction.operands[0]];
    const Interval& b = operation >= Operation::add ? slots[instruction.operands[1]] : unused;
    const Interval& c = slots[instruction.operands[2]];
    if (operation == Operation::choose) {
      range = !holds_zero(a) ? b : is_zero(a) ? c : hull({b.lower, b.upper, c.lower, c.upper});
    } else {
      range = a.is_known() && b.is_known() ? function_range(operation, a, b) : Interval();
    }
    slots[instruction.result] = range;
  }
  return range;
}

}  // namespace eddyline::formula
