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

namespace formula {
class Program;
}

/// What a formula may depend on.
enum class Variables { none, space, space_and_time };

/// Any number of threads may evaluate it at once. `DeviceFunction` evaluates it on a device.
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
  /// Its text in quotes, for a message. Of a long one it has only the beginning.
  std::string quoted() const;
  const Place& place() const { return place_; }
  /// Null for a constant.
  const formula::Program* program() const { return program_.get(); }

 private:
  std::shared_ptr<const formula::Program> program_;
  Real constant_ = 0;
  bool varies_in_space_ = false;
  bool varies_in_time_ = false;
  std::string text_ = "0";
  Place place_;
};

/// In 2D the third component is zero.
using VectorFormula = std::array<Formula, 3>;

/// What the function of `to_function` holds.
struct ComponentFormulas {
  VectorFormula formulas;

  Vec3 operator()(const Vec3& x, Real t = 0) const { return {formulas[0](x, t), formulas[1](x, t), formulas[2](x, t)}; }
};

VectorFunction to_function(const VectorFormula& formula);

}  // namespace eddyline
