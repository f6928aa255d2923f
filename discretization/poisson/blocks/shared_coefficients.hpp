#pragma once

#include "discretization/poisson/blocks/block_system.hpp"

namespace eddyline::blocks {

/// Coefficients that never change, and fixed cells, on the device. Leaves with the same numbers share them, as most do
/// beside another level, a side of the box or a plane wall, and so find them in the cache.
template <class T>
class SharedCoefficients {
 public:
  SharedCoefficients(Device& device, const FaceCoefficients& given, const FixedCells& fixed);

  CoefficientView<T> view() const { return {blocks_.view(), values_.view(), bytes_per_cell_}; }
  /// In the same blocks. Not given if there are none.
  View<const T> fixed() const { return fixed_.view(); }

 private:
  Array<T> values_;
  Array<T> fixed_;
  Array<Index> blocks_;
  float bytes_per_cell_ = 0;
};

extern template class SharedCoefficients<float>;
extern template class SharedCoefficients<double>;

}  // namespace eddyline::blocks
