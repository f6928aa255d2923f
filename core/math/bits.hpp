/// Choices without a branch, for conditions that a CPU cannot predict.
#pragma once

#include <cstdint>

#include "core/types.hpp"

namespace eddyline {

/// `value`, or zero.
HOST_DEVICE float kept_if(bool condition, float value) {
  return __builtin_bit_cast(float, __builtin_bit_cast(std::int32_t, value) & -static_cast<std::int32_t>(condition));
}

/// The place of the lowest bit that is set. There must be one.
HOST_DEVICE int lowest_bit(unsigned bits) {
#ifdef __CUDA_ARCH__
  return __ffs(static_cast<int>(bits)) - 1;
#else
  return __builtin_ctz(bits);
#endif
}

}  // namespace eddyline
