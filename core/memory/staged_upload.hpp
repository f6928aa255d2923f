/// Device arrays that the host's threads fill piece by piece. They pass through a small buffer, since fresh pages for
/// a whole copy would cost more than the work.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <vector>

#include "core/memory/array.hpp"
#include "core/parallel/threads.hpp"

namespace eddyline {

/// Piece i begins at `start_of(i)`, and `fill(i, values)` sets all of it. The array ends at `start_of(count)`.
template <class T, class StartOf, class Fill>
Array<T> upload_pieces(Device& device, Index count, const StartOf& start_of, const Fill& fill) {
  constexpr Offset batch = (Offset{16} << 20) / sizeof(T);
  Array<T> array(device, start_of(count));
  std::unique_ptr<T[]> buffer;
  Offset room = 0;
  for (Index first = 0, end = 0; first < count && array.size() > 0; first = end) {
    const Offset begin = start_of(first);
    for (end = first + 1; end < count && start_of(end + 1) - begin <= batch;) ++end;
    const Offset size = start_of(end) - begin;
    const bool is_on_host = device.kind() == DeviceKind::cpu;
    if (!is_on_host && size > room)
      buffer = std::make_unique_for_overwrite<T[]>(room = std::max(size, std::min(batch, array.size())));
    T* const values = is_on_host ? array.data() + begin : buffer.get();
    parallel_for(
        end - first, [&](Index i) { fill(first + i, values + (start_of(first + i) - begin)); }, 1);
    if (!is_on_host) array.upload(std::span<const T>(values, size), begin);
  }
  return array;
}

/// For pieces of one length.
template <class T, class Fill>
Array<T> upload_blocks(Device& device, Index count, Offset length, const Fill& fill) {
  return upload_pieces<T>(
      device, count, [&](Index i) { return i * length; }, fill);
}

/// The vectors `list_of(part)`, end to end.
template <class Part, class ListOf>
auto upload_joined(Device& device, const std::vector<Part>& parts, const ListOf& list_of) {
  using T = typename std::decay_t<std::invoke_result_t<ListOf, const Part&>>::value_type;
  std::vector<Offset> start{0};
  for (const Part& part : parts) start.push_back(start.back() + std::ssize(std::invoke(list_of, part)));
  return upload_pieces<T>(
      device, static_cast<Index>(parts.size()), [&](Index i) { return start[i]; },
      [&](Index i, T* values) { std::ranges::copy(std::invoke(list_of, parts[i]), values); });
}

}  // namespace eddyline
