#pragma once

#include <vector>

#include "core/device/launch.hpp"
#include "core/ragged.hpp"
#include "kernels/matrices/value_kernels.hpp"
#include "kernels/vectors/offsets.hpp"

namespace eddyline {

/// Copies some rows of a matrix to the host, as often as its values change.
class RowFetcher {
 public:
  template <class Matrix>
  RowFetcher(Device& device, const Matrix& A, const std::vector<Index>& rows)
      : device_(&device), all_{0, static_cast<Index>(rows.size())}, rows_(device, rows) {
    if (rows.empty()) return;
    start_ = {device, all_.end};
    launch(device, all_, PackRows<Matrix>{A, rows_.view(), start_.view(), {}});
    packed_ = {device, start_.accumulate()};
    on_host_ = converted<Offset>(start_.download());
  }

  template <class Matrix>
  Ragged<RowEntry<Real>> fetch(const Matrix& A) {
    if (packed_.size() == 0) return {on_host_, {}};
    launch(*device_, all_, PackRows<Matrix>{A, rows_.view(), start_.view(), packed_.view()});
    return {on_host_, packed_.download()};
  }

 private:
  Device* device_;
  Range all_;
  Array<Index> rows_;
  Offsets start_;
  std::vector<Offset> on_host_{0};
  Array<RowEntry<Real>> packed_;
};

}  // namespace eddyline
