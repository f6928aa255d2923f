/// Morton numbers: the bits of three coordinates in turn, with those of x lowest.
#pragma once

#include <cstdint>

#include "meshes/unstructured/box.hpp"

namespace eddyline {

using MortonKey = std::uint64_t;

constexpr int morton_bits = 21;  ///< Of each coordinate.

constexpr MortonKey morton_key(const Coordinates& position) {
  MortonKey key = 0;
  for (int axis = 0; axis < 3; ++axis) {
    MortonKey bits = position[axis];
    bits = (bits | bits << 32) & 0x001f00000000ffff;
    bits = (bits | bits << 16) & 0x001f0000ff0000ff;
    bits = (bits | bits << 8) & 0x100f00f00f00f00f;
    bits = (bits | bits << 4) & 0x10c30c30c30c30c3;
    bits = (bits | bits << 2) & 0x1249249249249249;
    key |= bits << axis;
  }
  return key;
}

constexpr Coordinates morton_position(MortonKey key) {
  Coordinates position{};
  for (int axis = 0; axis < 3; ++axis) {
    MortonKey bits = key >> axis & 0x1249249249249249;
    bits = (bits | bits >> 2) & 0x10c30c30c30c30c3;
    bits = (bits | bits >> 4) & 0x100f00f00f00f00f;
    bits = (bits | bits >> 8) & 0x001f0000ff0000ff;
    bits = (bits | bits >> 16) & 0x001f00000000ffff;
    position[axis] = static_cast<Index>((bits | bits >> 32) & 0x1fffff);
  }
  return position;
}

}  // namespace eddyline
