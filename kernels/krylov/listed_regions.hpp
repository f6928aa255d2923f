#pragma once

#include <vector>

#include "core/memory/array.hpp"
#include "core/ragged.hpp"

namespace eddyline {

/// Sums and shifts on any number of regions, at a cost that goes with their rows alone. Weights may be left out.
class ListedRegions {
 public:
  /// This rank's rows of each region.
  ListedRegions(Device& device, const Ragged<Index>& rows);

  /// w . x over this rank's rows of each region.
  void sum(View<const float> w, View<const Real> x, std::span<Real> sums);
  /// x -= a w, with an a for each region.
  void subtract(std::span<const Real> a, View<const float> w, View<Real> x);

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

}  // namespace eddyline
