#pragma once

#include <numeric>
#include <span>
#include <vector>

#include "core/types.hpp"

namespace eddyline {

/// A list of lists on the host, stored flat: list `i` is `values[start[i]]` up to `values[start[i + 1]]`.
template <class T>
struct Ragged {
  std::vector<Offset> start{0};
  std::vector<T> values;

  Index size() const { return static_cast<Index>(start.size()) - 1; }
  int length(Index i) const { return static_cast<int>(start[i + 1] - start[i]); }

  std::span<const T> operator[](Index i) const { return {values.data() + start[i], values.data() + start[i + 1]}; }
  std::span<T> operator[](Index i) { return {values.data() + start[i], values.data() + start[i + 1]}; }

  /// Ends the list that the values pushed since the last call make up.
  void close_list() { start.push_back(static_cast<Offset>(values.size())); }

  void append(std::span<const T> list) {
    values.insert(values.end(), list.begin(), list.end());
    close_list();
  }
};

/// Sorts `items` into `count` lists by `list_of(item)`, keeping their order within each.
template <class T, class ListOf>
Ragged<T> group_by(const std::vector<T>& items, Index count, const ListOf& list_of) {
  Ragged<T> groups{.start = std::vector<Offset>(count + 1, 0), .values = std::vector<T>(items.size())};
  for (const T& item : items) ++groups.start[list_of(item) + 1];
  std::partial_sum(groups.start.begin(), groups.start.end(), groups.start.begin());
  std::vector<Offset> next = groups.start;
  for (const T& item : items) groups.values[next[list_of(item)]++] = item;
  return groups;
}

}  // namespace eddyline
