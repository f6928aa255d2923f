/// Host vectors with a value for each cell. Most of their cost is the system's, which provides fresh pages one by one.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "core/device/device.hpp"
#include "core/memory/view.hpp"
#include "core/parallel/pages.hpp"
#include "core/parallel/threads.hpp"

namespace eddyline {

/// Filled with zeros.
template <class T>
std::vector<T> large_vector(Offset size) {
  std::vector<T> values;
  assign_on_threads(values, size);
  return values;
}

/// The values `make(i)` for each i below `size`, on all threads.
template <class T, class Make>
std::vector<T> large_vector(Offset size, const Make& make) {
  constexpr Offset part = 1 << 14;
  std::vector<T> values = large_vector<T>(size);
  const auto fill = [&](Offset number) {
    T* const data = values.data();
    for (Offset i = number * part, end = std::min(size, i + part); i < end; ++i) data[i] = static_cast<T>(make(i));
  };
  parallel_for(static_cast<Index>((size + part - 1) / part), fill, 1);
  return values;
}

/// Fills `values` from a device, and waits.
template <class T>
void download_into(Device& device, std::type_identity_t<View<const T>> from, std::vector<T>& values) {
  device.copy(from.data, values.size() * sizeof(T), values.data(), Stream::main);
  device.wait(Stream::main);
}

/// The first `count` values on a device, in double precision.
template <class Stored>
std::vector<Real> download_reals(Device& device, View<Stored> from, Offset count) {
  using T = std::remove_const_t<Stored>;
  std::vector<T> stored = large_vector<T>(count);
  download_into(device, from, stored);
  if constexpr (std::is_same_v<T, Real>) {
    return stored;
  } else {
    return large_vector<Real>(count, [&](Offset i) { return stored[i]; });
  }
}

}  // namespace eddyline
