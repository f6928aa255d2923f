/// The numbers that every layer shares, and the marks that let one source compile for host and device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#define HOST_INLINE inline __attribute__((always_inline))

#ifdef __CUDACC__
#define HOST_DEVICE __host__ __device__ __forceinline__
#else
#define HOST_DEVICE HOST_INLINE
#endif

#if defined(__CUDA_ARCH__)
#define UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define UNROLL
#elif __cplusplus >= 202002L  // Not in the Trilinos adapters: Kokkos has a template parameter of this name.
#define UNROLL _Pragma("GCC unroll 16")
#endif

namespace eddyline {

using Real = double;               ///< Fields and Krylov vectors.
using Index = std::int32_t;        ///< A cell, face, point or row of one rank.
using GlobalIndex = std::int64_t;  ///< A cell or row among all ranks.
using Offset = std::int64_t;       ///< A position among the entries of a matrix or a ragged list.

constexpr Index no_index = -1;

/// Whether the code is being compiled for a GPU.
#ifdef __CUDA_ARCH__
constexpr bool on_gpu = true;
#else
constexpr bool on_gpu = false;
#endif

/// The indices from `begin` up to, but without, `end`.
struct Range {
  Index begin = 0;
  Index end = 0;

  constexpr Index size() const { return end - begin; }
  constexpr bool contains(Index i) const { return begin <= i && i < end; }
};

/// Calls `action` with 2 or 3 as a constant.
template <class Action>
auto with_dimension(int dimension, const Action& action) {
  return dimension == 2 ? action(std::integral_constant<int, 2>()) : action(std::integral_constant<int, 3>());
}

template <class T>
HOST_DEVICE constexpr T square(const T& x) {
  return x * x;
}

template <class T>
constexpr T round_up(T n, T multiple) {
  return (n + multiple - 1) / multiple * multiple;
}

}  // namespace eddyline
