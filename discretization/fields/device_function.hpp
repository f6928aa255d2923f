#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/formula/instructions.hpp"
#include "core/formula/points.hpp"
#include "core/memory/array.hpp"
#include "discretization/input/formula.hpp"

namespace eddyline {

/// A function of position and time that is evaluated at many points of a device.
///
/// If it holds formulas, as those of a case do, a kernel runs them. Any other C++ function is called on the host, by
/// one thread, and its values are copied. So hand formulas on as they are, and do not wrap them in a lambda.
class DeviceFunction {
 public:
  DeviceFunction(Device& device, const VectorFunction& function);
  DeviceFunction(Device& device, const UnsteadyFunction& function);
  /// An empty one is zero.
  DeviceFunction(Device& device, const ScalarFunction& function);

  /// As many components as `values` has, from `first_component` on. With formulas, the host does not wait.
  template <class T>
  void evaluate(const Points& points, Real time, FieldView<T> values, int first_component = 0) const;

  /// On the host. A number is the first component.
  Vec3 operator()(const Vec3& x, Real time) const { return on_host_(x, time); }

  bool varies_in_time() const { return varies_in_time_; }
  /// A bit for each axis along which a component may vary.
  unsigned axes_of(int component) const;
  /// Whether a component is known to be zero at all times.
  bool is_zero(int component) const;

  /// One for each component, or none.
  const std::vector<Formula>& formulas() const { return formulas_; }
  /// For a kernel that chooses its own points. Nothing, unless the component is a formula that varies in space.
  std::optional<formula::Code> code_at(Real time, int component = 0) const;

 private:
  void upload(std::vector<Formula> formulas);
  template <class T>
  void evaluate_on_host(const Points& points, Real time, FieldView<T> values, int first_component) const;

  Device* device_;
  std::function<Vec3(const Vec3&, Real)> on_host_;
  bool varies_in_space_ = true;
  bool varies_in_time_ = false;
  std::vector<Formula> formulas_;
  std::vector<Array<formula::Instruction>> instructions_;
};

}  // namespace eddyline
