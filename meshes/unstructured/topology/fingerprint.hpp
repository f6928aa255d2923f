#pragma once

#include <cstdint>
#include <span>

#include "core/types.hpp"

namespace eddyline {

/// A 64-bit hash of a set of points, whatever their order. It is only ever compared among the few sets that share a
/// point, so the chance of one false match in a mesh of a billion faces is about 1e-9.
inline std::uint64_t fingerprint(std::span<const Index> points) {
  std::uint64_t sum = 0;
  for (const Index point : points) {
    std::uint64_t bits = (static_cast<std::uint64_t>(point) + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
    sum += bits ^ (bits >> 27U);
  }
  return sum;
}

}  // namespace eddyline
