#pragma once

#include <cstdint>

#include "core/types.hpp"

namespace eddyline {

/// A number in [-1, 1) that depends on its two arguments alone, so that every rank and device draws the same one.
/// The mixing function is that of SplitMix64 (Steele, Lea and Flood 2014).
constexpr Real random_number(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t bits = (index + 1 + (seed << 40)) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return static_cast<Real>((bits ^ (bits >> 31)) >> 11) * 0x1p-52 - 1;
}

}  // namespace eddyline
