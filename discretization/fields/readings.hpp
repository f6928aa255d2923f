#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/parallel/deferred_totals.hpp"

namespace eddyline {

/// A row of the history, to which a flow and its monitors append named values. The first row fixes the columns. A name
/// comes in two pieces, which are only joined then.
class Readings {
 public:
  struct Column {
    std::string name;
    bool is_count = false;
  };

  std::vector<Column> columns;
  std::vector<Real> values;  ///< Empty until the first are taken.

  /// A value that every rank knows.
  void add(Real value, std::string_view name, std::string_view ending = {}) {
    if (values.size() == columns.size()) columns.push_back({std::string(name).append(ending)});
    values.push_back(value);
  }

  void add_count(Real count, std::string_view name) {
    add(count, name);
    columns[values.size() - 1].is_count = true;
  }

  /// This rank's part of a sum.
  void add_sum(Real part, std::string_view name, std::string_view ending = {}) {
    pending_.push_back({values.size(), Reduction::sum});
    add(part, name, ending);
  }

  void add_maximum(Real own, std::string_view name, std::string_view ending = {}) {
    pending_.push_back({values.size(), Reduction::maximum});
    add(own, name, ending);
  }

  /// This rank's parts of an integral and of its weight. The mean over nothing is zero.
  void add_mean(Real integral, Real weight, std::string_view name, std::string_view ending = {}) {
    pending_.push_back({values.size(), Reduction::mean, weight});
    add(integral, name, ending);
  }

  /// Collective. Takes the sums, maxima and means over the ranks, in one all-reduce.
  void complete(const Communicator& communicator) {
    for (Pending& entry : pending_) {
      entry.reduction == Reduction::maximum ? totals_.maximum(values[entry.column]) : totals_.sum(values[entry.column]);
      if (entry.reduction == Reduction::mean) totals_.sum(entry.weight);
    }
    totals_.complete(communicator);
    for (const Pending& entry : pending_)
      values[entry.column] = entry.weight > 0 ? values[entry.column] / entry.weight : 0;
    pending_.clear();
  }

 private:
  enum class Reduction { sum, maximum, mean };

  struct Pending {
    std::size_t column;
    Reduction reduction;
    Real weight = 1;
  };

  std::vector<Pending> pending_;
  DeferredTotals totals_;
};

/// One of the letters, such as "xyz", as the ending of a column's name.
constexpr std::string_view letter_of(std::string_view letters, int axis) { return letters.substr(axis, 1); }

}  // namespace eddyline
