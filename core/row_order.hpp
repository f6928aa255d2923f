#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "core/types.hpp"

namespace eddyline {

/// Rearranges rows that are in an order with good locality, so that sliced matrices suit them too: inner rows come
/// before interface rows, and within short windows long rows come first, which leaves a slice little padding.
template <class IsInterface, class Length>
void order_for_slices(const IsInterface& is_interface, const Length& length_of, std::vector<Index>& rows) {
  constexpr std::ptrdiff_t window = 256;
  const auto sort_windows = [&](auto first, auto last) {
    for (auto end = first; first != last; first = end) {
      end += std::min(window, last - first);
      std::ranges::stable_sort(first, end, std::greater<>(), length_of);
    }
  };
  const auto interface = std::stable_partition(rows.begin(), rows.end(), [&](Index row) { return !is_interface(row); });
  sort_windows(rows.begin(), interface);
  sort_windows(interface, rows.end());
}

}  // namespace eddyline
