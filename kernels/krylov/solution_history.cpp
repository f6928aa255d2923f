#include "kernels/krylov/solution_history.hpp"

#include <algorithm>

#include "core/device/launch.hpp"
#include "core/memory/large_vector.hpp"
#include "kernels/krylov/dense_inverse.hpp"
#include "kernels/krylov/history_kernels.hpp"

namespace eddyline {
namespace {

constexpr int capacity = max_basis_size;

/// The eigenvalues of the Gram matrix, beside its largest, that are round-off.
template <class T>
constexpr Real gram_cutoff = std::is_same_v<T, float> ? 1e-9 : 1e-12;

}  // namespace

template <class T>
SolutionHistory<T>::SolutionHistory(Device& device, const Distribution& rows)
    : device_(device),
      rows_(rows),
      solutions_(device, rows.owned(), capacity),
      product_(device, rows.owned()),
      gram_(square(capacity), 0) {}

template <class T>
FieldView<const T> SolutionHistory<T>::basis() const {
  FieldView<const T> X = solutions_.view();
  X.components = static_cast<int>(std::min<long>(remembered_, capacity));
  return X;
}

template <class T>
std::vector<Real> SolutionHistory<T>::project(View<const T> b, std::vector<Real>& gram) const {
  const auto dots =
      reduce(device_, rows_.communicator(), {0, rows_.owned()}, BasisDots<T>{basis(), b, product_.view()});
  if (gram_lacks_newest_) {
    const auto newest = static_cast<int>((remembered_ - 1) % capacity);
    for (int j = 0; j < capacity; ++j)
      gram[newest * capacity + j] = gram[j * capacity + newest] = dots.sum(capacity + j);
  }
  return {dots.values, dots.values + capacity};
}

template <class T>
void SolutionHistory<T>::guess(View<const T> b, View<T> x) {
  const std::vector<Real> dots = project(b, gram_);
  gram_lacks_newest_ = false;

  // With a unit diagonal, the cut-off drops combinations that are round-off, and not solutions that are merely small.
  Vec<Real, capacity> scale{};
  for (int i = 0; i < capacity; ++i)
    scale[i] = gram_[i * (capacity + 1)] > 0 ? 1 / std::sqrt(gram_[i * (capacity + 1)]) : 0;
  std::vector<Real> scaled = gram_;
  for (int k = 0; k < square(capacity); ++k) scaled[k] *= scale[k / capacity] * scale[k % capacity];
  const std::vector<Real> inverse = pseudo_inverse(scaled, capacity, gram_cutoff<T>);

  Vec<Real, capacity> weights{};
  for (int i = 0; i < capacity; ++i) {
    for (int j = 0; j < capacity; ++j) weights[i] += scale[i] * inverse[i * capacity + j] * scale[j] * dots[j];
  }
  launch(device_, {0, rows_.owned()}, BasisCombination<T>{basis(), as<T>(weights), x});
}

template <class T>
void SolutionHistory<T>::remember(View<const T> x, View<const T> b, View<const T> r) {
  const View<T> newest = solutions_.view().component(static_cast<int>(remembered_++ % capacity));
  launch(device_, {0, rows_.owned()}, KeepSolution<T>{x, b, r, newest, product_.view()});
  gram_lacks_newest_ = true;
}

template <class T>
SavedSolutions SolutionHistory<T>::save() const {
  SavedSolutions saved{.numbers = gram_};
  if (gram_lacks_newest_) project(product_.view(), saved.numbers);
  saved.numbers.insert(saved.numbers.begin(), static_cast<Real>(remembered_));
  for (int j = 0; j < basis().components; ++j)
    saved.solutions.push_back(download_reals(device_, basis().component(j), rows_.owned()));
  return saved;
}

template <class T>
void SolutionHistory<T>::restore(const SavedSolutions& saved) {
  remembered_ = static_cast<long>(saved.numbers.front());
  gram_.assign(saved.numbers.begin() + 1, saved.numbers.end());
  gram_lacks_newest_ = false;
  for (int j = 0; j < basis().components; ++j) solutions_.upload(j, converted<T>(saved.solutions[j]));
}

template class SolutionHistory<float>;
template class SolutionHistory<double>;

}  // namespace eddyline
