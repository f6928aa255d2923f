#include "discretization/input/formula.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "core/formula/range.hpp"
#include "discretization/input/formula_parser.hpp"
#include "meshes/unstructured/geometry.hpp"

namespace eddyline {

Formula::Formula(Real constant, Place place)
    : constant_(constant), text_(fmt::format("{}", constant)), place_(std::move(place)) {}

Formula::Formula(const std::string& text, Variables allowed, Place place) : text_(text), place_(std::move(place)) {
  auto [program, named] = parse_formula(text, place_);
  const unsigned barred = allowed == Variables::none    ? named
                          : allowed == Variables::space ? named & formula::time_variable
                                                        : 0;
  if (barred != 0) {
    const char name = (barred & formula::time_variable) != 0 ? 't' : "xyz"[std::countr_zero(barred)];
    throw InputError(place_,
                     fmt::format("the formula {} uses {}, which is not allowed here", quoted_excerpt(text), name),
                     allowed == Variables::none ? "this value is a constant" : "it may use x, y and z");
  }
  varies_in_space_ = (named & formula::position_variables) != 0;
  varies_in_time_ = (named & formula::time_variable) != 0;
  constant_ = program({}, 0);
  if (named != 0) program_ = std::make_shared<formula::Program>(std::move(program));
}

Real Formula::operator()(const Vec3& x, Real t) const { return program_ ? (*program_)(x, t) : constant_; }

Interval Formula::range_in(const Vec3& lower, const Vec3& upper) const {
  if (program_) return formula::range_of(*program_, lower, upper);
  return std::isfinite(constant_) ? Interval{constant_, constant_} : Interval();
}

Real Formula::finite_at(const Vec3& x) const {
  const Real value = (*this)(x);
  if (std::isfinite(value)) return value;
  throw InputError(
      place_, fmt::format("{} is not a finite number{}{}", quoted(),
                          varies_in_space_ ? " at " + position_text(x, 3) : "", varies_in_time_ ? " when t = 0" : ""));
}

bool Formula::holds_at(const Vec3& x) const {
  const Real value = finite_at(x);
  if (value == 0 || value == 1) return value == 1;
  throw InputError(place_, fmt::format("{} is a number, not a condition", quoted()),
                   "write a comparison, such as \"x < 0.001\"");
}

std::string Formula::quoted() const { return quoted_excerpt(text_); }

VectorFunction to_function(const VectorFormula& formula) {
  return {.at = ComponentFormulas{formula},
          .varies_in_space = std::ranges::any_of(formula, &Formula::varies_in_space),
          .varies_in_time = std::ranges::any_of(formula, &Formula::varies_in_time)};
}

}  // namespace eddyline
