/// The passes of the fused CG, and its arithmetic on scalars. T is the type of its vectors, and Z that of the
/// preconditioner's.
#pragma once

#include <cmath>

#include "kernels/krylov/solver_settings.hpp"
#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline {

/// A run ends once the residual that it carries meets the target, or the iterations are spent.
struct CgGoal {
  Norm norm = Norm::two;
  Real target = 0;
  int max_iterations = 0;
  int patience = 0;  ///< It also ends after so many iterations without a new least residual, unless this is zero.
};

struct CgProgress {
  enum class Status { running, ended, broken_down };
  Status status = Status::running;
  int iterations = 0;
};

template <class T>
struct CgScalars {
  T alpha = 0;
  T beta = 0;
  Real rz = 0;
  Real least_residual = INFINITY;
  int iterations_to_least = 0;
  CgGoal goal;
  CgProgress progress;
};

/// Of one `Kept` reduction: a sum from each stream, or a sum and a maximum. They are zero until it runs.
struct CgTotals {
  Real values[2];
};

enum class CgStage { start, beta, alpha, test };

/// One thread takes a sum, and finds what the next pass needs. After the end of a run alpha and beta are zero, so
/// further iterations change neither x nor r, and may be queued before the host knows of the end.
template <class T>
struct AdvanceCg {
  static constexpr std::string_view name = "cg_scalars";
  static constexpr Family family = Family::axpy;
  CgStage stage;
  CgScalars<T>* scalars;
  CgTotals* totals;
  CgProgress* report;  ///< For the host.
  CgGoal goal;         ///< At the start.

  static Cost cost_per_row() { return {.bytes = 2 * sizeof(CgScalars<T>)}; }

  HOST_DEVICE void operator()(Index /*row*/) const {
    CgScalars<T> s = *scalars;
    const auto [first, second] = totals->values;
    const Real sum = first + second;
    *totals = {};
    if (stage == CgStage::start) {
      s = {.goal = goal};
    } else if (s.progress.status != CgProgress::Status::running) {
      s.alpha = s.beta = 0;
    } else if (stage == CgStage::beta) {
      s.beta = s.progress.iterations == 0 ? 0 : static_cast<T>(sum / s.rz);
      s.rz = sum;
    } else if (stage == CgStage::alpha) {
      s.alpha = sum > 0 ? static_cast<T>(s.rz / sum) : 0;
      if (sum <= 0) s.progress.status = CgProgress::Status::broken_down;
      ++s.progress.iterations;
    } else {
      test(s.goal.norm == Norm::two                        ? std::sqrt(first)
           : s.goal.norm == Norm::one || std::isnan(first) ? first
                                                           : second,
           s);
    }
    *scalars = s;
    if (stage == CgStage::test) *report = s.progress;
  }

  HOST_DEVICE static void test(Real residual, CgScalars<T>& s) {
    const int done = s.progress.iterations;
    if (residual < s.least_residual) {
      s.least_residual = residual;
      s.iterations_to_least = done;
    }
    const bool stalls = s.goal.patience > 0 && done - s.iterations_to_least >= s.goal.patience;
    if (!(residual > s.goal.target) || done >= s.goal.max_iterations || stalls)
      s.progress.status = CgProgress::Status::ended;
  }
};

/// p = S z + beta p. The first direction does not depend on what p held.
template <class T, class Z>
struct NextDirection {
  static constexpr std::string_view name = "cg_direction";
  static constexpr Family family = Family::axpy;
  static constexpr int lanes = register_lanes<T>;
  const CgScalars<T>* scalars;
  View<const Z> z;
  View<const Z> scale;  ///< May be left out.
  View<T> p;

  Cost cost_per_row() const { return {.bytes = (scale ? 2.0 : 1.0) * sizeof(Z) + 2 * sizeof(T), .flops = 3}; }

  template <class Row>
  HOST_DEVICE Lanes<T, Row> value(Row row) const {
    const T beta = scalars->beta;
    const auto before = p[row];
    const auto preconditioned = as<T>(scale ? scale[row] * z[row] : z[row]);
    return beta != 0 ? preconditioned + beta * before : preconditioned;
  }
  template <class Row>
  HOST_DEVICE void store(Row row, const Lanes<T, Row>& direction) const {
    p.store(row, direction);
  }
  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    store(row, value(row));
  }
};

/// x += alpha p, r -= alpha A p, and the preconditioner's next input, S r. The totals are the sum of the squares or of
/// the magnitudes of r, and for the latter the largest.
template <class T, class Z>
struct StepAlong {
  static constexpr std::string_view name = "cg_update";
  static constexpr Family family = Family::axpy;
  static constexpr int lanes = register_lanes<T>;
  using Result = Totals<1, 1>;
  const CgScalars<T>* scalars;
  View<const T> p;
  View<const T> Ap;
  View<T> x;
  View<T> r;
  View<Z> input;        ///< Left out if that is r.
  View<const Z> scale;  ///< May be left out.
  NormWeights weights;
  bool sums_squares;

  Cost cost_per_row() const {
    return {.bytes = 6 * sizeof(T) + (input ? sizeof(Z) : 0) + (scale ? sizeof(Z) : 0) + weights.bytes(), .flops = 8};
  }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    const T alpha = scalars->alpha;
    const auto factor = scale ? as<T>(scale[row]) : Lanes<T, Row>(1);
    const auto solution = x[row] + alpha * p[row];
    const auto residual = r[row] - alpha * Ap[row];
    if (sums_squares) {
      totals.add(0, weights.squared(row, as<Real>(residual)));
    } else {
      totals.add(0, fabs(as<Real>(residual)));
      totals.raise(0, fabs(as<Real>(residual)));
    }
    x.store(row, solution);
    r.store(row, residual);
    if (input) input.store(row, as<Z>(factor * residual));
  }
};

}  // namespace eddyline
