#pragma once

#include <array>
#include <functional>
#include <tuple>

#include <variant>
#include "core/memory/array.hpp"
#include "kernels/krylov/cg_kernels.hpp"
#include "kernels/krylov/linear_operator.hpp"
#include "kernels/krylov/preconditioner.hpp"
#include "kernels/trilinos/belos_krylov.hpp"

namespace eddyline {

/// Preconditioned conjugate gradients with vectors of T and sums in double precision. An iteration is the
/// preconditioner and four passes, and its scalars stay on the device. It works on the own vectors of a `SingleCycle`,
/// which T = float needs. Every call is collective.
template <class T>
class FusedCg {
 public:
  /// A and M must outlive it.
  FusedCg(Device& device, Products<T>& A, Preconditioner& M, NormWeights weights);

  /// Improves x, whose residual is r, and overwrites r. That may be the input of a cycle without a scale.
  KrylovOutcome run(View<T> r, const CgGoal& goal, View<T> x);

 private:
  template <class Z>
  KrylovOutcome iterate(const std::function<void()>& precondition, const CycleVectors<Z>& M, View<T> r,
                        const CgGoal& goal, View<T> x);
  template <class Z>
  void queue_passes(const CycleVectors<Z>& M, View<T> r, Norm norm, View<T> x);
  void advance(CgStage stage, const CgGoal& goal = {});
  void sum_over_ranks(CgStage stage);
  int iterations_without_waiting() const;

  Device& device_;
  Products<T>& A_;
  Preconditioner& M_;
  NormWeights weights_;
  Communicator ranks_;
  Range rows_;
  Array<T> p_;
  Array<T> Ap_;  ///< Between its uses, z of a preconditioner in double precision.
  Array<CgScalars<T>> scalars_;
  Array<CgTotals> totals_;
  Array<CgProgress> progress_;

  /// They are recorded anew if their arguments change.
  std::function<void()> passes_;
  std::variant<CycleVectors<float>, CycleVectors<Real>> cycle_of_passes_;
  std::tuple<const T*, const T*, Norm> arguments_of_passes_{};
  std::array<int, 8> last_iterations_{};
};

extern template class FusedCg<float>;
extern template class FusedCg<double>;

}  // namespace eddyline
