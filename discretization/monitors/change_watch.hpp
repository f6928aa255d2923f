/// Measures how much a step changes fields of single precision.
#pragma once

#include "core/device/kernel.hpp"
#include "core/memory/array.hpp"
#include "discretization/fields/cells.hpp"
#include "discretization/fields/step_change.hpp"

namespace eddyline {

/// Sums |x|^2 and (a . x - kept)^2, and then keeps a . x, which takes a third of the memory of x. The direction a is
/// oblique to all that a grid favours, and its components are near one.
struct CompareWithKept {
  static constexpr std::string_view name = "change_watch";
  static constexpr Family family = Family::dot;
  using Result = Totals<2>;
  FieldView<const float> x;
  View<float> kept;

  Cost cost_per_row() const { return {.bytes = (x.components + 2.0) * sizeof(float), .flops = 4.0 * x.components + 3}; }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    const Vec<float, 3> a{1, 1.21F, 0.73F};
    Lanes<float, Row> along = 0;
    UNROLL for (int i = 0; i < 3; ++i) {
      if (i >= x.components) continue;
      const auto value = x.component(i)[row];
      along += a[i] * value;
      totals.add(0, square(as<Real>(value)));
    }
    totals.add(1, square(as<Real>(along - kept[row])));
    kept.store(row, along);
  }
};

class ChangeWatch {
 public:
  explicit ChangeWatch(const Cells& cells) : cells_(cells) {}

  /// Before the step. The scalar may be left out.
  void remember(FieldView<const float> u, View<const float> scalar) { compare(u, scalar); }
  /// Collective, after the step.
  StepChange measure(FieldView<const float> u, View<const float> scalar, View<const float> p, Real dt);

 private:
  /// This rank's sums of `CompareWithKept`, for the velocity and then for the scalar.
  Vec<Real, 4> compare(FieldView<const float> u, View<const float> scalar);

  const Cells& cells_;
  Field<float> kept_;
};

}  // namespace eddyline
