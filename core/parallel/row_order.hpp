#pragma once

#include <algorithm>
#include <functional>
#include <vector>
#include "core/parallel/threaded_lists.hpp"

namespace eddyline {

/// Rearranges rows that are in an order with good locality, so that sliced matrices suit them too: inner rows come
/// before interface rows, and within short windows long rows come first, which leaves a slice little padding.
template <class IsInterface, class Length>
void order_for_slices(const IsInterface& is_interface, const Length& length_of, std::vector<Index>& rows) {
  constexpr Index window = 256;
  const auto sorted_part = [&](bool of_interface) {
    std::vector<Index> part = collect<Index>(static_cast<Index>(rows.size()), [&](Index i, std::vector<Index>& found) {
      if (is_interface(rows[i]) == of_interface) found.push_back(rows[i]);
    });
    for_each_span({0, static_cast<Index>(part.size())}, 16 * window, Load::uneven, [&](Range span) {
      for (auto first = part.begin() + span.begin, last = part.begin() + span.end, end = first; first != last;
           first = end) {
        end += std::min<Offset>(window, last - first);
        if (!std::ranges::is_sorted(first, end, std::greater<>(), length_of))
          std::ranges::stable_sort(first, end, std::greater<>(), length_of);
      }
    });
    return part;
  };
  std::vector<Index> ordered = sorted_part(false);
  if (ordered.size() < rows.size()) std::ranges::copy(sorted_part(true), std::back_inserter(ordered));
  rows = std::move(ordered);
}

}  // namespace eddyline
