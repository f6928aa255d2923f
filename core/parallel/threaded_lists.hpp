/// Lists and sums that the host's threads make together. They come out as a plain loop would leave them, but that a sum
/// is merged from parts of a fixed size.
#pragma once

#include <algorithm>
#include <vector>

#include "core/parallel/pages.hpp"
#include "core/parallel/threads.hpp"
#include "core/ragged.hpp"

namespace eddyline {

/// A `Part` for each `grain` items below `count`, in order, which `add(i, part)` has made from its items.
template <class Part, class Add>
std::vector<Part> in_parts(Index count, const Add& add, Index grain = 4096) {
  std::vector<Part> parts((Offset{count} + grain - 1) / grain);
  const auto make_part = [&](Index number) {
    Part part{};
    const Index first = number * grain;
    for (Index i = first, end = first + std::min(grain, count - first); i < end; ++i) add(i, part);
    parts[number] = std::move(part);
  };
  parallel_for(static_cast<Index>(parts.size()), make_part, 1);
  return parts;
}

/// The values `make(i)` for each i below `count`.
template <class Make>
auto tabulate(Index count, const Make& make, Index grain = 512) {
  std::vector<decltype(make(Index{}))> values;
  static_assert(!std::is_same_v<decltype(values), std::vector<bool>>, "threads cannot share the bytes of its bits");
  if constexpr (std::is_trivially_copyable_v<decltype(make(Index{}))>) assign_on_threads(values, count);
  values.resize(count);
  parallel_for(
      count, [&](Index i) { values[i] = make(i); }, grain);
  return values;
}

/// The sums of `length(i)` below each i up to `count`, as `Ragged::start` has them.
template <class Length>
std::vector<Offset> starts_of(Index count, const Length& length) {
  std::vector<Offset> start;
  assign_on_threads(start, Offset{count} + 1);
  parallel_for(count, [&](Index i) { start[i + 1] = length(i); });
  std::partial_sum(start.begin(), start.end(), start.begin());
  return start;
}

/// All that `push(i, values)` pushes for each i below `count`, in order.
template <class T, class Push>
std::vector<T> collect(Index count, const Push& push, Index grain = 4096) {
  const auto parts = in_parts<std::vector<T>>(count, push, grain);
  std::vector<Offset> start{0};
  for (const std::vector<T>& part : parts) start.push_back(start.back() + std::ssize(part));
  std::vector<T> values;
  assign_on_threads(values, start.back());
  const auto copy_part = [&](Index number) { std::ranges::copy(parts[number], values.begin() + start[number]); };
  parallel_for(static_cast<Index>(parts.size()), copy_part, 1);
  return values;
}

/// List i holds what `push(i, values)` pushes. It may also change or drop what it has pushed itself.
template <class T, class Push>
Ragged<T> collect_lists(Index count, const Push& push, Index grain = 4096) {
  Ragged<T> lists{.start = std::vector<Offset>(Offset{count} + 1), .values = {}};
  const auto push_list = [&](Index i, std::vector<T>& values) {
    const Offset before = std::ssize(values);
    push(i, values);
    lists.start[i + 1] = std::ssize(values) - before;
  };
  lists.values = collect<T>(count, push_list, grain);
  std::partial_sum(lists.start.begin(), lists.start.end(), lists.start.begin());
  return lists;
}

/// As `std::stable_sort`.
template <class T, class Less = std::less<>>
void parallel_sort(std::vector<T>& values, const Less& less = {}) {
  const Offset size = std::ssize(values);
  Offset run = std::max<Offset>(4096, (size + thread_count() - 1) / thread_count());
  const auto at = [&](Offset position) { return values.begin() + std::min(position, size); };
  const auto runs = [&](Offset length) { return static_cast<Index>((size + length - 1) / length); };
  const auto sort_run = [&](Index i) { std::stable_sort(at(i * run), at((i + 1) * run), less); };
  parallel_for(runs(run), sort_run, 1);
  const auto merge_pair = [&](Offset i) {
    std::inplace_merge(at(2 * i * run), at((2 * i + 1) * run), at((2 * i + 2) * run), less);
  };
  for (; run < size; run *= 2) parallel_for(runs(2 * run), merge_pair, 1);
}

}  // namespace eddyline
