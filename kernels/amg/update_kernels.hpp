/// The kernels that scale a level's new matrices and bound its eigenvalues.
#pragma once

#include <cmath>

#include "core/math/random.hpp"
#include "kernels/matrices/value_kernels.hpp"

namespace eddyline {

/// S = (factor diag(A))^(-1/2), but zero where the diagonal is round-off beside the `magnitude` of the terms that made
/// it. Returns Gershgorin's bound on the eigenvalues of diag(A)^-1 A.
template <class T>
struct FindScale {
  static constexpr std::string_view name = "find_scale";
  static constexpr Family family = Family::spmv;
  using Result = Totals<0, 1>;
  SourcedRows A;
  View<const Real> magnitude;  ///< Not given on the finest level.
  Real factor;
  View<T> scale;

  Cost cost_per_row() const {
    return {.bytes = A.bytes() + (magnitude ? sizeof(Real) : 0) + sizeof(T), .flops = 2 * A.pattern.entries_per_row};
  }

  HOST_DEVICE void operator()(Index row, Result& totals) const {
    const Real least = magnitude ? 1e-11 * magnitude[row] : 0;
    Real diagonal = 0;
    Real radius = 0;
    A.for_each(row, [&](Index column, Real value) {
      diagonal += column == row ? value : 0;
      radius += column == row ? 0 : std::fabs(value);
    });
    const bool is_live = diagonal > least;
    scale.store(row, static_cast<T>(is_live ? 1 / std::sqrt(factor * diagonal) : 0));
    totals.raise(0, is_live ? 1 + radius / diagonal : 0);
  }
};

/// S A S
template <class T>
struct ScaleOperator {
  static constexpr std::string_view name = "scale_operator";
  static constexpr Family family = Family::spmv;
  SourcedRows A;
  View<const T> scale;
  View<T> scaled;

  Cost cost_per_row() const {
    return {.bytes = A.bytes() + (A.pattern.entries_per_row + 1) * sizeof(T), .flops = 2 * A.pattern.entries_per_row};
  }

  HOST_DEVICE void operator()(Index row) const {
    const Real own = scale[row];
    A.for_each_slot(
        row, [&](Slot<Index> slot, Real a) { scaled.store(slot.at, static_cast<T>(own * a * scale[slot.column])); });
  }
};

/// S_fine^-1 P S_coarse, into the sliced matrix and back into `values`, from which the restriction is gathered.
template <class T>
struct ScaleProlongation {
  static constexpr std::string_view name = "scale_prolongation";
  static constexpr Family family = Family::spmv;
  SourcedRows P;
  View<const T> fine;
  View<const T> coarse;
  View<T> scaled;
  View<Real> values;

  Cost cost_per_row() const {
    return {.bytes = P.bytes() + P.pattern.entries_per_row * (sizeof(T) + sizeof(Real)) + sizeof(T),
            .flops = 2 * P.pattern.entries_per_row};
  }

  HOST_DEVICE void operator()(Index row) const {
    const Real own = fine[row] > 0 ? 1 / Real{fine[row]} : 0;
    P.for_each_slot(row, [&](Slot<Index> slot, Real p) {
      const Real entry = own * p * coarse[slot.column];
      scaled.store(slot.at, static_cast<T>(entry));
      values.store(P.source[slot.at], entry);
    });
  }
};

/// x is random, by the rows' global numbers, and y is zero.
template <class T>
struct FillRandomly {
  static constexpr std::string_view name = "fill_randomly";
  static constexpr Family family = Family::axpy;
  GlobalIndex first;
  View<T> x;
  View<T> y;

  Cost cost_per_row() const { return {.bytes = 2 * sizeof(T)}; }

  HOST_DEVICE void operator()(Index row) const {
    x.store(row, static_cast<T>(random_number(0, first + row)));
    y.store(row, 0);
  }
};

/// |x|^2 and |y|^2
template <class T>
struct TwoNorms {
  static constexpr std::string_view name = "two_norms";
  static constexpr Family family = Family::dot;
  using Result = Totals<2>;
  View<const T> x;
  View<const T> y;

  Cost cost_per_row() const { return {.bytes = 2 * sizeof(T), .flops = 4}; }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    totals.add(0, square(as<Real>(x[row])));
    totals.add(1, square(as<Real>(y[row])));
  }
};

}  // namespace eddyline
