/// AXPY and DOT.
#pragma once

#include "core/device/kernel.hpp"
#include "core/memory/view.hpp"

namespace eddyline {

/// As many numbers as fill a 256-bit register.
template <class T>
constexpr int register_lanes = 32 / sizeof(T);

/// a x, where a term without a vector is zero and costs no load.
template <class T>
struct Term {
  T a = 0;
  View<const T> x;

  double bytes() const { return x ? sizeof(T) : 0; }

  template <class Row>
  HOST_DEVICE Lanes<T, Row> operator[](Row row) const {
    return x ? a * x[row] : Lanes<T, Row>(0);
  }
};

/// z = a x + b y. With one term it scales or copies, and with none it clears.
template <class T>
struct Axpy {
  static constexpr std::string_view name = "axpy";
  static constexpr Family family = Family::axpy;
  static constexpr int lanes = register_lanes<T>;
  Term<T> ax;
  Term<T> by;
  View<T> z;

  Cost cost_per_row() const { return {.bytes = ax.bytes() + by.bytes() + sizeof(T), .flops = 3}; }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    z.store(row, ax[row] + by[row]);
  }
};

/// y = x, from one precision to another.
template <class From, class To>
struct Convert {
  static constexpr std::string_view name = "convert";
  static constexpr Family family = Family::axpy;
  View<const From> x;
  View<To> y;

  static Cost cost_per_row() { return {.bytes = sizeof(From) + sizeof(To)}; }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    y.store(row, as<To>(x[row]));
  }
};

/// x . y, summed in double.
template <class T>
struct Dot {
  static constexpr std::string_view name = "dot";
  static constexpr Family family = Family::dot;
  using Result = Totals<1>;
  View<const T> x;
  View<const T> y;

  Cost cost_per_row() const { return {.bytes = (x.data == y.data ? 1.0 : 2.0) * sizeof(T), .flops = 2}; }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    totals.add(0, as<Real>(x[row]) * as<Real>(y[row]));
  }
};

/// y = d x, entry by entry, from one precision to another.
template <class From, class Factor, class To>
struct Scale {
  static constexpr std::string_view name = "scale";
  static constexpr Family family = Family::axpy;
  View<const Factor> d;
  View<const From> x;
  View<To> y;

  Cost cost_per_row() const { return {.bytes = sizeof(Factor) + sizeof(From) + sizeof(To), .flops = 1}; }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    y.store(row, as<To>(as<Real>(d[row]) * as<Real>(x[row])));
  }
};

/// The weights of a norm, |x|^2 = sum (w x)^2. Without any it is the 2-norm.
struct NormWeights {
  View<const float> w;

  double bytes() const { return w ? sizeof(float) : 0; }

  template <class Row>
  HOST_DEVICE Lanes<Real, Row> squared(Row row, const Lanes<Real, Row>& x) const {
    return square(w ? as<Real>(w[row]) * x : x);
  }
};

/// z = a x + b y, and |z|^2.
struct AxpyNorm {
  static constexpr std::string_view name = "axpy_norm";
  static constexpr Family family = Family::axpy;
  using Result = Totals<1>;
  Axpy<Real> update;
  NormWeights weights;

  Cost cost_per_row() const { return {.bytes = update.cost_per_row().bytes + weights.bytes(), .flops = 6}; }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    const auto z = update.ax[row] + update.by[row];
    totals.add(0, weights.squared(row, z));
    update.z.store(row, z);
  }
};

}  // namespace eddyline
