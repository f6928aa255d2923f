/// Checksums that do not depend on how an array is split over the ranks.
#pragma once

#include <bit>
#include <cstdint>
#include <numeric>
#include <span>
#include <type_traits>

#include "core/math/random.hpp"
#include "core/parallel/communicator.hpp"

namespace eddyline {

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
