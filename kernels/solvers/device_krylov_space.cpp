#include "kernels/solvers/device_krylov_space.hpp"

#include <algorithm>

#include "core/device/launch.hpp"
#include "kernels/krylov/collective_allocate.hpp"
#include "kernels/krylov/solver_kernels.hpp"

namespace eddyline {

Real* DeviceKrylovSpace::borrow_vector() {
  // Vectors are told apart by their addresses, so a rank without rows needs real ones too.
  const auto make = [&] { return Array<Real>(device_, std::max(A_.columns(), 1)); };
  if (idle_.empty()) return pool_.emplace_back(collective_allocate(rows_.communicator(), make)).data();
  Real* vector = idle_.back();
  idle_.pop_back();
  return vector;
}

void DeviceKrylovSpace::combine(Real a, const Real* x, Real b, const Real* y, Real* z) {
  if (watch_.is_over) return;
  known_ = {};
  const Axpy<Real> update{{a, {a != 0 ? x : nullptr}}, {b, {b != 0 ? y : nullptr}}, {z}};
  const Range all{0, rows_.owned()};
  if (watch_.residual == nullptr || z != watch_.residual) return launch(device_, all, update);
  watch_.is_over = !(measure(update) > watch_.target);
}

Real DeviceKrylovSpace::measure(const Axpy<Real>& update) {
  const Range all{0, rows_.owned()};
  if (norm_ == Norm::two)
    return std::sqrt(reduce(device_, rows_.communicator(), all, AxpyNorm{update, weights_}).sum(0));
  const auto totals = reduce(device_, rows_.communicator(), all, AxpyMagnitudes{update});
  return norm_ == Norm::one || std::isnan(totals.sum(0)) ? totals.sum(0) : totals.maximum(0);
}

Real DeviceKrylovSpace::dot(const Real* x, const Real* y) {
  if (watch_.is_over) return 0;
  if (known_.x != nullptr && std::minmax(x, y) == std::minmax(known_.x, known_.y)) return known_.value;
  return reduce(device_, rows_.communicator(), {0, rows_.owned()}, Dot<Real>{{x}, {y}}).sum(0);
}

void DeviceKrylovSpace::multiply(Real* x, Real* y) { known_ = {x, y, A_.multiply({x}, {y})}; }

void DeviceKrylovSpace::precondition(const Real* r, Real* z) {
  if (watch_.is_over) return;
  known_ = {};
  M_.apply({r}, {z});
}

}  // namespace eddyline
