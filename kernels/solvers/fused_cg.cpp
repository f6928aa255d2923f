#include "kernels/solvers/fused_cg.hpp"

#include <algorithm>

#include "core/device/launch.hpp"
#include "kernels/halo/collectives.hpp"
#include "kernels/krylov/collective_allocate.hpp"
#include "kernels/krylov/solver_kernels.hpp"
#include "kernels/vectors/in_batches.hpp"

namespace eddyline {

template <class T>
FusedCg<T>::FusedCg(Device& device, Products<T>& A, Preconditioner& M, NormWeights weights)
    : device_(device), A_(A), M_(M), weights_(weights), ranks_(A.rows().communicator()), rows_{0, A.rows().owned()} {
  collective_allocate(ranks_, [&] {
    p_ = {device, A.columns()};
    Ap_ = {device, rows_.size()};
    scalars_ = {device, 1};
    totals_ = {device, 1};
    progress_ = {device, 1, Memory::shared};
  });
}

template <class T>
KrylovOutcome FusedCg<T>::run(View<T> r, const CgGoal& goal, View<T> x) {
  const std::optional<SingleCycle> cycle = M_.single_cycle();
  if constexpr (std::is_same_v<T, Real>) {
    if (!cycle) return iterate<Real>([&] { M_.apply(r, Ap_.view()); }, {r, Ap_.view(), {}}, r, goal, x);
  }
  if (!cycle) throw std::logic_error("CG in single precision needs a cycle in single precision");
  if (cycle->scale) {
    launch(device_, rows_, Scale<T, float, float>{cycle->scale, r, cycle->b});
  } else if constexpr (std::is_same_v<T, Real>) {
    launch(device_, rows_, Convert<T, float>{r, cycle->b});
  } else if (r.data != cycle->b.data) {
    launch(device_, rows_, Axpy<T>{{1, r}, {}, cycle->b});
  }
  return iterate<float>(cycle->run, *cycle, r, goal, x);
}

template <class T>
template <class Z>
KrylovOutcome FusedCg<T>::iterate(const std::function<void()>& precondition, const CycleVectors<Z>& M, View<T> r,
                                  const CgGoal& goal, View<T> x) {
  const decltype(arguments_of_passes_) arguments{r.data, x.data, goal.norm};
  if (!passes_ || arguments != arguments_of_passes_ || decltype(cycle_of_passes_)(M) != cycle_of_passes_) {
    arguments_of_passes_ = arguments;
    cycle_of_passes_ = M;
    passes_ = [this, M, r, norm = goal.norm, x] { queue_passes(M, r, norm, x); };
    if (ranks_.size() == 1 && !ranks_.halo_mode().loops_back) passes_ = device_.record(passes_);
  }

  advance(CgStage::start, goal);
  const int unwatched = std::min(iterations_without_waiting(), goal.max_iterations);
  CgProgress progress;
  for (int queued = 1; progress.status == CgProgress::Status::running; ++queued) {
    precondition();
    passes_();
    if (queued < unwatched) continue;
    device_.wait(Stream::main);
    ++device_.profile().counter(AdvanceCg<T>::name, AdvanceCg<T>::family).awaited;
    progress = *progress_.data();
  }
  std::rotate(last_iterations_.begin(), last_iterations_.begin() + 1, last_iterations_.end());
  last_iterations_.back() = progress.iterations;
  return {progress.iterations, progress.status == CgProgress::Status::broken_down ? cg_breakdown : ""};
}

/// As many as the last runs all needed. Too many cost time, but do not change the result.
template <class T>
int FusedCg<T>::iterations_without_waiting() const {
  return device_.kind() == DeviceKind::cpu || ranks_.size() > 1 ? 0 : std::ranges::min(last_iterations_);
}

template <class T>
template <class Z>
void FusedCg<T>::queue_passes(const CycleVectors<Z>& M, View<T> r, Norm norm, View<T> x) {
  Real* const totals = totals_.data()->values;
  if (M.products) {
    launch(device_, {0, M.product_count}, Kept<RegionSum<Real>>{{{}, M.products}, totals});
  } else {
    launch(device_, rows_, Kept<Dot<Z>>{{M.b, M.x}, totals});
  }
  advance(CgStage::beta);  // beta = r . z / (r . z)_old

  launch_in_batches(device_, rows_.end, NextDirection<T, Z>{scalars_.data(), M.x, M.scale, p_.view()});
  A_.queue_multiply(p_.view(), Ap_.view(), totals);
  advance(CgStage::alpha);  // alpha = r . z / p . A p

  const View<Z> input = static_cast<void*>(M.b.data) == r.data ? View<Z>{} : M.b;
  const StepAlong<T, Z> step{scalars_.data(), p_.view(), Ap_.view(), x, r, input, M.scale, weights_, norm == Norm::two};
  launch(device_, rows_, Kept<StepAlong<T, Z>>{step, totals});
  advance(CgStage::test);
}

template <class T>
void FusedCg<T>::advance(CgStage stage, const CgGoal& goal) {
  if (stage != CgStage::start) sum_over_ranks(stage);
  launch(device_, {0, 1}, AdvanceCg<T>{stage, scalars_.data(), totals_.data(), progress_.data(), goal});
}

/// The one place where the ranks meet. The totals are two sums, or for the test a sum and a maximum.
template <class T>
void FusedCg<T>::sum_over_ranks(CgStage stage) {
  all_reduce(device_, ranks_, totals_.data()->values, stage == CgStage::test ? 1 : 2);
}

template class FusedCg<float>;
template class FusedCg<double>;

}  // namespace eddyline
