#pragma once

#include <vector>

#include "core/parallel/communicator.hpp"

namespace eddyline {

/// Sums and maxima over the ranks that fall due together, and so share one all-reduce.
class DeferredTotals {
 public:
  /// `value` holds this rank's part now, and the total after `complete`.
  void sum(Real& value) { sums_.push_back(&value); }
  void maximum(Real& value) { maxima_.push_back(&value); }

  /// Collective.
  void complete(const Communicator& communicator) {
    const std::size_t sum_count = sums_.size();
    sums_.insert(sums_.end(), maxima_.begin(), maxima_.end());
    values_.clear();
    for (const Real* value : sums_) values_.push_back(*value);
    if (!values_.empty()) communicator.combine(values_, sum_count);
    for (std::size_t i = 0; i < values_.size(); ++i) *sums_[i] = values_[i];
    sums_.clear();
    maxima_.clear();
  }

 private:
  std::vector<Real*> sums_;
  std::vector<Real*> maxima_;
  std::vector<Real> values_;
};

}  // namespace eddyline
