/// Checksums that do not depend on how an array is split over the ranks.
#pragma once

#include <bit>
#include <cstdint>
#include <numeric>
#include <span>
#include <type_traits>

#include "core/parallel/communicator.hpp"

namespace eddyline {

/// A one-to-one map in which every bit of the result depends on every bit of `x`: that of SplitMix64.
constexpr std::uint64_t scramble(std::uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

/// Of the part of an array that begins at position `first`. The parts' checksums add up to the array's, modulo 2^64.
template <class T>
std::uint64_t checksum(std::span<const T> part, Offset first = 0) {
  using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  std::uint64_t sum = 0;
  for (const T value : part) sum += scramble(scramble(first++) ^ std::bit_cast<Bits>(value));
  return sum;
}

/// Collective. The sum of the ranks' checksums.
inline std::uint64_t joint_checksum(std::uint64_t own, const Communicator& communicator) {
  const std::vector<std::uint64_t> parts = communicator.all_gather(own);
  return std::accumulate(parts.begin(), parts.end(), std::uint64_t{0});
}

}  // namespace eddyline
