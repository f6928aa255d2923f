/// Numbers that a user gives as formulas of position and time.
#pragma once

#include <array>
#include <memory>
#include <string>

#include "core/error.hpp"
#include "core/math/interval.hpp"
#include "core/math/tensor.hpp"
#include "discretization/input/functions.hpp"

namespace eddyline {

/// What a formula may depend on.
enum class Variables { none, space, space_and_time };

/// Copies share one parser, so they belong to one thread.
class Formula {
 public:
  Formula() = default;
  Formula(Real constant, Place place);
  /// Throws `InputError` if the text is no formula, or uses a variable that is not allowed.
  Formula(const std::string& text, Variables allowed, Place place);

  Real operator()(const Vec3& x = {}, Real t = 0) const;
  /// The value at t = 0. Throws `InputError` if it is not finite.
  Real finite_at(const Vec3& x = {}) const;
  /// Bounds on its values at t = 0 between two corners.
  Interval range_in(const Vec3& lower, const Vec3& upper) const;
  /// Whether a condition holds. Throws `InputError` if the value is neither 0 nor 1.
  bool holds_at(const Vec3& x) const;

  bool varies_in_space() const { return varies_in_space_; }
  bool varies_in_time() const { return varies_in_time_; }
  const std::string& text() const { return text_; }
  const Place& place() const { return place_; }

 private:
  struct Parser;

  std::shared_ptr<Parser> parser_;  ///< Null for a constant.
  Real constant_ = 0;
  bool varies_in_space_ = false;
  bool varies_in_time_ = false;
  std::string text_ = "0";
  Place place_;
};

/// In 2D the third component is zero.
using VectorFormula = std::array<Formula, 3>;

VectorFunction to_function(const VectorFormula& formula);

bool varies_in_space(const VectorFormula& formula);
/// Throws `InputError` if a component is not finite there at t = 0.
void require_finite(const VectorFormula& formula, const Vec3& x);

}  // namespace eddyline
