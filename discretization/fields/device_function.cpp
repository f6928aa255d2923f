#include "discretization/fields/device_function.hpp"

#include <algorithm>

#include "core/device/launch.hpp"
#include "core/formula/formula_kernels.hpp"
#include "core/formula/program.hpp"

namespace eddyline {

DeviceFunction::DeviceFunction(Device& device, const VectorFunction& function)
    : device_(&device),
      on_host_(function.at),
      varies_in_space_(function.varies_in_space),
      varies_in_time_(function.varies_in_time) {
  if (const auto* held = function.at.target<ComponentFormulas>())
    upload({held->formulas.begin(), held->formulas.end()});
}

DeviceFunction::DeviceFunction(Device& device, const UnsteadyFunction& function)
    : device_(&device),
      on_host_([at = function.at](const Vec3& x, Real t) { return Vec3{at(x, t)}; }),
      varies_in_time_(function.varies_in_time) {
  if (const auto* held = function.at.target<Formula>()) upload({*held});
}

DeviceFunction::DeviceFunction(Device& device, const ScalarFunction& function)
    : device_(&device),
      on_host_([function](const Vec3& x, Real /*t*/) { return Vec3{function ? function(x) : 0}; }),
      varies_in_space_(function != nullptr) {
  if (const auto* held = function.target<Formula>()) upload({*held});
}

void DeviceFunction::upload(std::vector<Formula> formulas) {
  formulas_ = std::move(formulas);
  instructions_.resize(formulas_.size());
  for (int i = 0; i < std::ssize(formulas_); ++i) {
    if (axes_of(i) != 0) instructions_[i] = {*device_, formulas_[i].program()->for_points()};
  }
}

unsigned DeviceFunction::axes_of(int component) const {
  if (formulas_.empty()) return varies_in_space_ ? formula::position_variables : 0;
  const formula::Program* program = formulas_[component].program();
  return program != nullptr ? program->variables() & formula::position_variables : 0;
}

bool DeviceFunction::is_zero(int component) const {
  return !formulas_.empty() && formulas_[component].program() == nullptr && formulas_[component]() == 0;
}

std::optional<formula::Code> DeviceFunction::code_at(Real time, int component) const {
  if (formulas_.empty() || axes_of(component) == 0) return {};
  return formulas_[component].program()->code_at(time, instructions_[component].data());
}

template <class T>
void DeviceFunction::evaluate(const Points& points, Real time, FieldView<T> values, int first_component) const {
  if (points.count == 0) return;
  if (formulas_.empty() && varies_in_space_) return evaluate_on_host(points, time, values, first_component);
  for (int i = 0; i < values.components; ++i) {
    const int component = first_component + i;
    if (const std::optional<formula::Code> code = code_at(time, component)) {
      launch(*device_, points.all(), EvaluateFormula<T>{*code, points, values.component(i)});
    } else {
      const Real value = formulas_.empty() ? on_host_({}, time)[component] : formulas_[component]({}, time);
      launch(*device_, points.all(), FillValues<T>{static_cast<T>(value), values.component(i)});
    }
  }
}

template <class T>
void DeviceFunction::evaluate_on_host(const Points& points, Real time, FieldView<T> values, int first_component) const {
  Array<Vec3> list(*device_, points.count);
  launch(*device_, points.all(), ListPoints{points, list.view()});
  std::vector<Vec3> vectors = list.download();
  for (Vec3& x : vectors) x = on_host_(x, time);
  std::vector<T> component(points.count);
  for (int i = 0; i < values.components; ++i) {
    std::ranges::transform(vectors, component.begin(),
                           [&](const Vec3& vector) { return static_cast<T>(vector[first_component + i]); });
    device_->copy(component.data(), component.size() * sizeof(T), values.component(i).data, Stream::main);
    device_->wait(Stream::main);
  }
}

template void DeviceFunction::evaluate(const Points&, Real, FieldView<float>, int) const;
template void DeviceFunction::evaluate(const Points&, Real, FieldView<double>, int) const;

}  // namespace eddyline
