#pragma once

#include "kernels/halo/halo.hpp"
#include "kernels/matrices/csr_matrix.hpp"
#include "kernels/matrices/sell_pattern.hpp"
#include "kernels/matrices/value_kernels.hpp"

namespace eddyline {

/// A distributed sliced-ELLPACK matrix on a device, with the halo of the vectors that it multiplies.
template <class T>
class SellMatrix {
 public:
  /// `columns` is the distribution of those vectors. Collective.
  SellMatrix(Device& device, const CsrMatrix& matrix, const Distribution& columns, Slicing slicing = Slicing::sliced);

  Index rows() const { return pattern_.rows(); }
  /// The length that a vector needs to be multiplied: its owned entries and room for the ghosts.
  Index columns() const { return columns_; }
  bool has_halo() const { return halo_.has_neighbours(); }
  const SellPattern& pattern() const { return pattern_; }
  const SellView<T>& view() const { return view_; }

  /// Runs a product kernel that gathers from `x`, whose ghosts are renewed meanwhile. Totals are this rank's.
  template <Kernel K>
  auto run(View<T> x, const K& kernel) {
    return halo_.overlap({x.data}, pattern_.inner_rows(), pattern_.interface_rows(), kernel);
  }

  /// y = A x
  void multiply(View<T> x, View<T> y);

  /// For a matrix that was made with a `source`: its pattern with other values, and the kernel that takes them in.
  SourcedRows rows_of(View<const Real> values) const { return {pattern_.view(), sources_.view(), values}; }
  GatherValues<T> gather_from(View<const Real> values) { return {sources_.view(), values, values_.view()}; }
  Range slots() const { return {0, static_cast<Index>(sources_.size())}; }
  View<T> values() { return values_.view(); }

 private:
  SellMatrix(Device& device, const CsrMatrix& matrix, const ColumnMap& map, Slicing slicing,
             std::vector<Offset> positions);

  Index columns_;
  SellPattern pattern_;
  Array<T> values_;
  Array<Index> sources_;  ///< Of each slot; `no_index` for padding.
  Halo<T> halo_;
  SellView<T> view_{};
};

extern template class SellMatrix<float>;
extern template class SellMatrix<double>;

}  // namespace eddyline
