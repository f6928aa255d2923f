#pragma once

#include <optional>
#include <vector>

#include "core/memory/array.hpp"
#include "kernels/halo/column_map.hpp"
#include "kernels/krylov/linear_system.hpp"

namespace eddyline {

/// The connected regions whose rows all sum to zero, as those of a closed or periodic domain do.
struct SingularRegions {
  int count = 0;
  std::vector<Index> of_row;  ///< -1 outside all regions. It may be empty if there is none, or one with all rows.
};

/// Collective.
SingularRegions find_singular_regions(const Distribution& rows, const CsrMatrix& matrix);

/// Sums and shifts on any number of regions, at a cost that goes with their rows alone. Weights may be left out.
class ListedRegions {
 public:
  /// This rank's rows of each region.
  ListedRegions(Device& device, const Ragged<Index>& rows);

  /// w . x over this rank's rows of each region.
  template <class T>
  void sum(View<const float> w, View<T> x, std::span<Real> sums);
  /// x -= a w, with an a for each region.
  template <class T>
  void subtract(std::span<const Real> a, View<const float> w, View<T> x);

 private:
  /// Sums short runs of the terms, or of the sums of the stage before. The last has one run for each region.
  struct Stage {
    Array<Index> start;
    Array<Real> sums;
  };

  Device* device_;
  Array<Index> rows_;
  Array<Index> regions_;  ///< Of each of `rows_`.
  std::vector<Stage> stages_;
};

/// The constants that a matrix maps to zero, one for each singular region. Every call is collective.
class NullSpace {
 public:
  /// Without volumes, all rows weigh the same.
  NullSpace(Device& device, const Distribution& rows, const SingularRegions& regions, const std::vector<Real>& volumes);

  int region_count() const { return static_cast<int>(region_volumes_.size()); }

  /// Makes b sum to zero in each region, taking from each row by its volume. Returns the largest sum that it removed.
  template <class T>
  Real make_compatible(View<T> b) {
    return shift_regions({}, volumes_.view(), b);
  }
  /// Makes the volume mean of x zero in each region.
  template <class T>
  void remove_mean(View<T> x) {
    shift_regions(volumes_.view(), {}, x);
  }

 private:
  /// Takes each region's weighted sum of x from its rows, in these shares. Returns the largest of the sums.
  template <class T>
  Real shift_regions(View<const float> weights, View<const float> shares, View<T> x);

  Device& device_;
  Distribution rows_;
  int largest_ = 0;          ///< The region that is summed in passes over all rows.
  Array<float> in_largest_;  ///< One or zero. Empty if it has all rows.
  std::optional<ListedRegions> others_;
  Array<float> volumes_;  ///< Relative to the largest. Empty if they are equal.
  std::vector<Real> region_volumes_;
  std::vector<Real> sums_;
};

}  // namespace eddyline
