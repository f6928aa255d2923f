#include "kernels/krylov/solution_history.hpp"

#include <algorithm>

#include "core/device/launch.hpp"
#include "core/memory/large_vector.hpp"
#include "kernels/krylov/dense_inverse.hpp"
#include "kernels/krylov/solver_kernels.hpp"
#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline {
namespace {

constexpr int capacity = max_basis_size;

}  // namespace

SolutionHistory::SolutionHistory(Device& device, const Distribution& rows)
    : device_(device), rows_(rows), solutions_(device, rows.owned(), capacity), gram_(square(capacity), 0) {}

FieldView<const Real> SolutionHistory::basis() const {
  FieldView<const Real> X = solutions_.view();
  X.components = static_cast<int>(std::min<long>(remembered_, capacity));
  return X;
}

void SolutionHistory::guess(View<const Real> b, View<Real> x) {
  const Range all{0, rows_.owned()};
  const auto dots = reduce(device_, rows_.communicator(), all, BasisDots{basis(), b, {}});

  // With a unit diagonal, the cut-off drops combinations that are round-off, and not solutions that are merely small.
  Vec<Real, capacity> scale{};
  for (int i = 0; i < capacity; ++i)
    scale[i] = gram_[i * (capacity + 1)] > 0 ? 1 / std::sqrt(gram_[i * (capacity + 1)]) : 0;
  std::vector<Real> scaled = gram_;
  for (int k = 0; k < square(capacity); ++k) scaled[k] *= scale[k / capacity] * scale[k % capacity];
  const std::vector<Real> inverse = pseudo_inverse(scaled, capacity, 1e-12);

  Vec<Real, capacity> weights{};
  for (int i = 0; i < capacity; ++i) {
    for (int j = 0; j < capacity; ++j) weights[i] += scale[i] * inverse[i * capacity + j] * scale[j] * dots.sum(j);
  }
  launch(device_, all, BasisCombination{basis(), weights, x});
}

void SolutionHistory::remember(View<const Real> x, View<const Real> b, View<const Real> r) {
  const Range all{0, rows_.owned()};
  const int newest = static_cast<int>(remembered_++ % capacity);
  launch(device_, all, Axpy<Real>{{1, x}, {}, solutions_.view().component(newest)});
  const auto dots = reduce(device_, rows_.communicator(), all, BasisDots{basis(), b, r});
  for (int j = 0; j < capacity; ++j) gram_[newest * capacity + j] = gram_[j * capacity + newest] = dots.sum(j);
}

SolutionHistory::Contents SolutionHistory::save() const {
  Contents contents{.numbers = gram_};
  contents.numbers.insert(contents.numbers.begin(), static_cast<Real>(remembered_));
  for (int j = 0; j < basis().components; ++j)
    contents.solutions.push_back(download_reals(device_, basis().component(j), rows_.owned()));
  return contents;
}

void SolutionHistory::restore(const Contents& contents) {
  remembered_ = static_cast<long>(contents.numbers.front());
  gram_.assign(contents.numbers.begin() + 1, contents.numbers.end());
  for (int j = 0; j < basis().components; ++j) solutions_.upload(j, contents.solutions[j]);
}

}  // namespace eddyline
