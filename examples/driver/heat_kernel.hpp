#pragma once

#include "core/device/kernel.hpp"
#include "core/memory/view.hpp"

/// T -= weight loss, and the sum of T^2. A row is one cell on a GPU, and a pack of cells on the CPU.
struct Cool {
  static constexpr std::string_view name = "cool";
  static constexpr eddyline::Family family = eddyline::Family::axpy;
  using Result = eddyline::Totals<1>;
  double weight;
  eddyline::View<const double> loss;
  eddyline::View<double> T;

  eddyline::Cost cost_per_row() const { return {.bytes = 3 * sizeof(double), .flops = 4}; }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    const auto next = T[row] - weight * loss[row];
    T.store(row, next);
    totals.add(0, next * next);
  }
};
