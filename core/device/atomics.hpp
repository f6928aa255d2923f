/// Integers that several rows of a kernel change. Kernels use them only where the result does not depend on the order.
#pragma once

#include "core/types.hpp"

namespace eddyline {

// NOLINTBEGIN(readability-non-const-parameter): the built-in functions write through these pointers.

/// Returns the value before.
HOST_DEVICE Index atomic_add(Index* place, Index term) {
#ifdef __CUDA_ARCH__
  return atomicAdd(place, term);
#else
  return __atomic_fetch_add(place, term, __ATOMIC_RELAXED);
#endif
}

/// Stores `value` if the place holds `expected`. Returns what it held.
HOST_DEVICE Index atomic_replace(Index* place, Index expected, Index value) {
#ifdef __CUDA_ARCH__
  return atomicCAS(place, expected, value);
#else
  __atomic_compare_exchange_n(place, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
#endif
}

template <class T>
HOST_DEVICE T atomic_load(const T* place) {
#ifdef __CUDA_ARCH__
  return *static_cast<const volatile T*>(place);
#else
  return __atomic_load_n(place, __ATOMIC_RELAXED);
#endif
}

template <class T>
HOST_DEVICE void atomic_store(T* place, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  *place = value;
#else
  __atomic_store_n(place, value, __ATOMIC_RELAXED);
#endif
}

// NOLINTEND(readability-non-const-parameter)

}  // namespace eddyline
