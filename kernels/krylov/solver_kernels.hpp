/// The sums and updates of the null space and of the stopping rules.
#pragma once

#include "core/device/kernel.hpp"
#include "core/math/random.hpp"
#include "core/memory/view.hpp"
#include "kernels/matrices/value_kernels.hpp"
#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline {

/// A row sums to zero if its sum is below this share of its magnitudes.
constexpr Real zero_row_sum = 1e-13;

/// The rows of one region, each with a weight or with the weight one.
struct RegionWeights {
  View<const float> inside;  ///< One or zero. Not given if the region has all rows.
  View<const float> weights;

  double bytes() const { return (inside ? sizeof(float) : 0) + (weights ? sizeof(float) : 0); }

  template <class T, class Row>
  HOST_DEVICE Lanes<T, Row> at(Row row) const {
    using Number = Lanes<T, Row>;
    const Number weight = weights ? as<T>(weights[row]) : Number(1);
    return inside ? weight * as<T>(inside[row]) : weight;
  }
};

/// w . x
template <class T>
struct RegionSum {
  static constexpr std::string_view name = "region_sum";
  static constexpr Family family = Family::dot;
  using Result = Totals<1>;
  RegionWeights w;
  View<const T> x;

  Cost cost_per_row() const { return {.bytes = w.bytes() + sizeof(T), .flops = 2}; }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    totals.add(0, w.at<Real>(row) * as<Real>(x[row]));
  }
};

/// x -= a w
template <class T>
struct RegionShift {
  static constexpr std::string_view name = "region_shift";
  static constexpr Family family = Family::axpy;
  T a;
  RegionWeights w;
  View<T> x;

  Cost cost_per_row() const { return {.bytes = w.bytes() + 2 * sizeof(T), .flops = 2}; }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    x.store(row, x[row] - a * w.at<T>(row));
  }
};

/// w . x over each run of a list of rows, in the list's order.
template <class T>
struct RunSums {
  static constexpr std::string_view name = "run_sums";
  static constexpr Family family = Family::dot;
  View<const Index> start;
  View<const Index> rows;  ///< Not given if they are 0, 1, 2 and so on.
  RegionWeights w;
  View<const T> x;
  View<Real> sums;
  double rows_per_run;

  Cost cost_per_row() const {
    const double term = (rows ? sizeof(Index) : 0) + w.bytes() + sizeof(T);
    return {.bytes = sizeof(Index) + sizeof(Real) + rows_per_run * term, .flops = 2 * rows_per_run};
  }

  HOST_DEVICE void operator()(Index run) const {
    Real sum = 0;
    for (Index k = start[run]; k < start[run + 1]; ++k) {
      const Index row = rows ? rows[k] : k;
      sum += w.at<Real>(row) * x[row];
    }
    sums.store(run, sum);
  }
};

/// x -= a w on a list of rows, each with the a of its region.
template <class T>
struct ListShift {
  static constexpr std::string_view name = "list_shift";
  static constexpr Family family = Family::axpy;
  View<const Index> rows;
  View<const Index> regions;
  View<const Real> a;
  RegionWeights w;
  View<T> x;

  Cost cost_per_row() const { return {.bytes = 2 * sizeof(Index) + w.bytes() + 2 * sizeof(T), .flops = 2}; }

  HOST_DEVICE void operator()(Index k) const {
    const Index row = rows[k];
    x.store(row, x[row] - static_cast<T>(a[regions[k]]) * w.at<T>(row));
  }
};

/// z = a x + b y, and the sum and the largest of |z|.
struct AxpyMagnitudes {
  static constexpr std::string_view name = "axpy_magnitudes";
  static constexpr Family family = Family::axpy;
  using Result = Totals<1, 1>;
  Axpy<Real> update;

  Cost cost_per_row() const { return {.bytes = update.cost_per_row().bytes, .flops = 5}; }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    const auto z = update.ax[row] + update.by[row];
    totals.add(0, fabs(z));
    totals.raise(0, fabs(z));
    update.z.store(row, z);
  }
};

/// What new values have done to a matrix. The sums are its trace, the number of rows that do not sum to zero, and a
/// checksum of those rows and of the zero entries. The maxima are the factors by which diagonals have grown and shrunk
/// beside `reference`.
struct SurveyRows {
  static constexpr std::string_view name = "survey_rows";
  static constexpr Family family = Family::spmv;
  using Result = Totals<3, 2>;
  StoredRows A;
  View<const Real> reference;
  View<Real> diagonal;  ///< Without its sign.
  View<Real> row_sum;

  Cost cost_per_row() const { return {.bytes = A.bytes() + 3 * sizeof(Real), .flops = 3 * A.pattern.entries_per_row}; }

  HOST_DEVICE void operator()(Index row, Result& totals) const {
    const Real before = reference[row];
    Real own = 0;
    Real sum = 0;
    Real magnitude = 0;
    int zeros = 0;
    A.for_each(row, [&](Index column, Real a) {
      own += column == row ? a : 0;
      sum += a;
      magnitude += fabs(a);
      zeros += a == 0 ? 1 : 0;
    });
    totals.add(0, own + 0 * magnitude);  // The trace is not finite if any entry is not.
    const int anchors = fabs(sum) > zero_row_sum * magnitude ? 1 : 0;
    totals.add(1, anchors);
    totals.add(2, (anchors + 2.0 * zeros) * (1 + row % 1021));
    totals.raise(0, fabs(own) == before ? 1 : fabs(own) / before);
    totals.raise(1, fabs(own) == before ? 1 : before / fabs(own));
    diagonal.store(row, fabs(own));
    row_sum.store(row, sum);
  }
};

/// Compares u . A v with v . A u for two random vectors. The sums are their difference, the squares of the entries, and
/// the number of negative diagonals.
struct SurveySymmetry {
  static constexpr std::string_view name = "survey_symmetry";
  static constexpr Family family = Family::spmv;
  using Result = Totals<3>;
  StoredRows A;
  Index rows;
  GlobalIndex first;
  View<const GlobalIndex> ghost_ids;

  Cost cost_per_row() const { return {.bytes = A.bytes(), .flops = 12 * A.pattern.entries_per_row}; }

  HOST_DEVICE Vec<Real, 2> random_pair(Index column) const {
    const std::uint64_t bits = scramble(column < rows ? first + column : ghost_ids[column - rows]);
    return {static_cast<std::int32_t>(bits) * 0x1p-31, static_cast<std::int32_t>(bits >> 32) * 0x1p-31};
  }

  HOST_DEVICE void operator()(Index row, Result& totals) const {
    const Vec<Real, 2> own = random_pair(row);
    A.for_each_slot(row, [&](Index column, Real a) {
      const Vec<Real, 2> other = random_pair(column);
      totals.add(0, a * (own[0] * other[1] - own[1] * other[0]));
      totals.add(1, a * a);
    });
    totals.add(2, A.diagonal(row) < 0 ? 1 : 0);
  }
};

/// sum |A x - A m| + |b - A m|, where m is a constant, and A x = b - r.
struct ResidualScale {
  static constexpr std::string_view name = "residual_scale";
  static constexpr Family family = Family::dot;
  using Result = Totals<1>;
  View<const Real> b;
  View<const Real> r;
  Term<Real> Am;

  Cost cost_per_row() const { return {.bytes = 3 * sizeof(Real), .flops = 5}; }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    const auto source = b[row] - Am[row];
    totals.add(0, fabs(source - r[row]) + fabs(source));
  }
};

}  // namespace eddyline
