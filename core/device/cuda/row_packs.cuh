/// How the rows of a kernel fall to a GPU's threads.
#pragma once

#include "core/device/kernel.hpp"

namespace eddyline::cuda {

constexpr int block_size = 256;

template <class K>
constexpr bool takes_packs() {
  if constexpr (Reduction<K>) {
    return std::is_invocable_v<K, Rows<4>, typename K::Result&>;
  } else {
    return std::is_invocable_v<K, Rows<4>>;
  }
}

/// The rows that a thread takes as a pack. A kernel whose `faces` ask for several is only launched on
/// whole and aligned packs.
template <class K>
constexpr int lanes_of() {
  if constexpr (requires { decltype(K::faces)::gpu_lanes; }) {
    return takes_packs<K>() ? decltype(K::faces)::gpu_lanes : 1;
  } else {
    return 1;
  }
}

template <class K>
constexpr int threads_of = lanes_of<K>() > 1 ? block_size / 2 : block_size;
/// Packs get 168 registers, so that the loads of all their faces are in flight at once. Zero leaves it to the compiler.
template <class K>
constexpr int least_blocks_of = lanes_of<K>() > 1 ? 3 : 0;

/// A kernel whose `faces` may be usual is compiled a second time for those, which saves the registers of all else.
template <class K>
concept HasUsualCase = requires(K kernel) {
  kernel.faces.make_usual();
};

template <bool IsUsual, class K>
__device__ __forceinline__ decltype(auto) specialised(const K& kernel) {
  if constexpr (IsUsual) {
    K usual = kernel;
    usual.faces.make_usual();
    return usual;
  } else {
    return (kernel);
  }
}

template <int Lanes>
__device__ __forceinline__ auto rows_from(Index first) {
  if constexpr (Lanes == 1) {
    return first;
  } else {
    return Rows<Lanes>{first};
  }
}

}  // namespace eddyline::cuda
