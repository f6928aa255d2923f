#pragma once

#include "kernels/halo/halo.hpp"
#include "kernels/matrices/row_fetcher.hpp"
#include "kernels/matrices/slices.hpp"

namespace eddyline {

/// Whether a matrix will take new values, and so remembers where each comes from.
enum class ValueUse { fixed, changing };

/// A distributed sliced-ELLPACK matrix on a device, with the halo of the vectors that it multiplies.
template <class T>
class SellMatrix {
 public:
  /// `columns` is the distribution of those vectors. A matrix without values gets zeros. Collective.
  SellMatrix(Device& device, const CsrMatrix& matrix, const Distribution& columns, Slicing slicing = Slicing::sliced,
             ValueUse values = ValueUse::fixed);
  /// Of zeros, until it takes its values.
  SellMatrix(Device& device, SlicedCsr sliced);
  /// With a value for each slot; or with zeros, until a kernel stores others.
  SellMatrix(Device& device, std::shared_ptr<const SellLayout> layout, Array<T> values = {});

  Device& device() const { return *device_; }
  Index rows() const { return pattern().rows(); }
  /// The length that a vector needs to be multiplied: its owned entries and room for the ghosts.
  Index columns() const { return layout_->map.size(); }
  bool has_halo() const { return halo_.has_neighbours(); }
  const std::shared_ptr<const SellLayout>& layout() const { return layout_; }
  const SellPattern& pattern() const { return layout_->pattern; }
  const SellView<T>& view() const { return view_; }
  View<T> values() { return values_.view(); }

  /// Runs a product kernel that gathers from `x`, whose ghosts are renewed meanwhile. Totals are this rank's.
  template <Kernel K>
  auto run(View<T> x, const K& kernel) {
    return halo_.overlap({x.data}, pattern().inner_rows(), pattern().interface_rows(), kernel);
  }

  /// y = A x
  void multiply(View<T> x, View<T> y);

  /// Takes values from the device, in the order of the matrix that it was made from, or of that one's `source`.
  void take(View<const Real> values, Real factor = 1);
  /// By one for each slot; or by none, for a time in which the matrix is not used.
  void replace_values(Array<T> values) {
    values_ = std::move(values);
    view_.value = values_.view();
  }
  /// Frees what `take` needs.
  void fix_values() { source_ = {}; }

 private:
  Device* device_;
  std::shared_ptr<const SellLayout> layout_;
  Array<T> values_;
  Array<Index> source_;  ///< Of each slot; `no_index` for padding.
  Halo<T> halo_;
  SellView<T> view_{};
};

extern template class SellMatrix<float>;
extern template class SellMatrix<double>;

inline StoredRows rows_of(const SellMatrix<Real>& A) { return {A.view().pattern, A.view().value}; }

/// Fetches all rows of A.
RowFetcher fetcher_of(Device& device, const SellMatrix<Real>& A);
/// A on the host, by way of that fetcher.
CsrMatrix download(const SellMatrix<Real>& A, RowFetcher& fetcher);
/// The same for once, with little memory on the device.
CsrMatrix download(Device& device, const SellMatrix<Real>& A);

}  // namespace eddyline
