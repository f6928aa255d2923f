#pragma once

#include <cstdint>

#include "core/types.hpp"

namespace eddyline {

/// A one-to-one map in which every bit of the result depends on every bit of `x`: that of SplitMix64 (Steele, Lea and
/// Flood 2014).
constexpr std::uint64_t scramble(std::uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

/// A number in [-1, 1) that depends on its two arguments alone, so that every rank and device draws the same one.
constexpr Real random_number(std::uint64_t seed, std::uint64_t index) {
  return static_cast<Real>(scramble((index + (seed << 40)) * 0x9e3779b97f4a7c15) >> 11) * 0x1p-52 - 1;
}

}  // namespace eddyline
