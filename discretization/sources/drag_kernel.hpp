#pragma once

#include "core/device/kernel.hpp"
#include "core/memory/view.hpp"

namespace eddyline {

/// Euler's implicit method for a force -k u, on a prediction v = u* + theta (Gc p - b):
///
///     u* /= 1 + dt k
///
/// A steady state does not depend on dt.
template <class T>
struct ImplicitDrag {
  static constexpr std::string_view name = "implicit_drag";
  static constexpr Family family = Family::axpy;
  View<const T> k;
  T dt;
  T theta;
  FieldView<const T> grad_p;
  FieldView<const T> balanced;  ///< b. May be left out.
  FieldView<T> v;

  Cost cost_per_row() const { return {.bytes = (1 + 3.0 * v.components) * sizeof(T), .flops = 6.0 * v.components}; }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    const auto factor = T(1) / (T(1) + dt * k[row]);
    for (int i = 0; i < v.components; ++i) {
      auto held_back = theta * grad_p.component(i)[row];
      if (balanced.data != nullptr) held_back -= theta * balanced.component(i)[row];
      v.component(i).store(row, factor * (v.component(i)[row] - held_back) + held_back);
    }
  }
};

}  // namespace eddyline
