/// What kernels hold of an array. `view[at]` loads and `view.store(at, value)` stores, where `at` is one position or
/// the positions of a pack.
#pragma once

#include <type_traits>

#include "core/math/pack.hpp"
#include "core/math/tensor.hpp"
#include "core/types.hpp"

namespace eddyline {

/// A view converts to one of constants by a template, since nvcc warns of a plain conversion from a type to itself.
template <class Const, class T>
concept ConstOf = std::is_same_v<Const, const T>;

enum class CacheLevel { second = 2, first = 3 };

/// Asks the CPU for memory that a pass through an array will soon reach. Its own prefetcher falls behind a sparse
/// product, and loses track of the twenty and more arrays of a fused kernel, which would also overflow the first level.
template <int Bytes, CacheLevel Level = CacheLevel::second>
HOST_DEVICE void prefetch_beyond([[maybe_unused]] const void* place) {
#ifndef __CUDA_ARCH__
  __builtin_prefetch(static_cast<const char*>(place) + Bytes, 0, static_cast<int>(Level));
#endif
}

template <class T>
struct View {
  using Value = std::remove_const_t<T>;
  T* data = nullptr;

  template <ConstOf<T> Const>
  HOST_DEVICE operator View<Const>() const {
    return {data};
  }
  HOST_DEVICE explicit operator bool() const { return data != nullptr; }
  HOST_DEVICE View from(Offset first) const { return {data + first}; }

  HOST_DEVICE Value operator[](Offset at) const { return data[at]; }
  template <int W>
  HOST_DEVICE Pack<Value, W> operator[](Rows<W> at) const {
    prefetch_beyond<1024>(data + at.first);
    return Pack<Value, W>::load(data + at.first, at.is_aligned);
  }
  template <int W>
  HOST_DEVICE Pack<Value, W> operator[](const Columns<W>& at) const {
    if (at.consecutive) return Pack<Value, W>::load(data + at.indices[0] + at.shift);
    prefetch_beyond<512>(data + at.indices[W - 1]);  // In a banded order, later rows gather from just beyond.
    return Pack<Value, W>::gather(data, at.indices);
  }
  template <int W>
  HOST_DEVICE Pack<Value, W> operator[](const Nearby<W>& at) const {
    const auto pack = Pack<Value, W>::load(data + at.first, true);
    if (at.shift == 0) return pack;
    const auto moved = at.shift < 0 ? pack.preceded_by(data[at.outer]) : pack.followed_by(data[at.outer]);
    if (at.shift == -1 || at.shift == 1) return moved;
    return at.shift < 0 ? moved.preceded_by(data[at.outermost]) : moved.followed_by(data[at.outermost]);
  }

  /// A load of something that no other thread will want, which a GPU keeps from crowding its caches.
  HOST_DEVICE Value read_once(Offset at) const {
#ifdef __CUDA_ARCH__
    return __ldcs(data + at);
#else
    return data[at];
#endif
  }
  /// For the one array that carries most of a kernel's traffic.
  template <int W>
  HOST_DEVICE Pack<Value, W> read_once(Rows<W> at) const {
    prefetch_beyond<8192>(data + at.first);
    prefetch_beyond<1024, CacheLevel::first>(data + at.first);
    return Pack<Value, W>::load(data + at.first);
  }

  HOST_DEVICE void store(Offset at, Value value) const { data[at] = value; }
  template <int W>
  HOST_DEVICE void store(Rows<W> at, const std::type_identity_t<Pack<Value, W>>& value) const {
    value.store(data + at.first, at.is_aligned);
  }
};

/// Components that lie `stride` apart, each contiguous: a structure of arrays.
template <class T>
struct FieldView {
  T* data = nullptr;
  Offset stride = 0;
  int components = 1;

  template <ConstOf<T> Const>
  HOST_DEVICE operator FieldView<Const>() const {
    return {data, stride, components};
  }
  HOST_DEVICE View<T> component(int i) const { return {data + i * stride}; }
};

/// A field of D components, read and written as vectors.
template <class T, int D>
struct VectorView {
  T* data = nullptr;
  Offset stride = 0;

  VectorView() = default;
  template <class Other>
  HOST_DEVICE VectorView(FieldView<Other> field) : data(field.data), stride(field.stride) {}

  HOST_DEVICE explicit operator bool() const { return data != nullptr; }
  HOST_DEVICE View<T> component(int i) const { return {data + i * stride}; }

  template <class At>
  HOST_DEVICE Vec<Lanes<T, At>, D> operator[](const At& at) const {
    Vec<Lanes<T, At>, D> vector{};
    UNROLL for (int i = 0; i < D; ++i) vector[i] = component(i)[at];
    return vector;
  }
  template <class At>
  HOST_DEVICE void store(const At& at, const Vec<Lanes<T, At>, D>& vector) const {
    UNROLL for (int i = 0; i < D; ++i) component(i).store(at, vector[i]);
  }
};

/// A field of D times D components, read and written as tensors.
template <class T, int D>
struct TensorView {
  T* data = nullptr;
  Offset stride = 0;

  TensorView() = default;
  template <class Other>
  HOST_DEVICE TensorView(FieldView<Other> field) : data(field.data), stride(field.stride) {}

  HOST_DEVICE VectorView<T, D> row(int i) const { return FieldView<T>{data + i * D * stride, stride, D}; }

  template <class At>
  HOST_DEVICE Tensor<Lanes<T, At>, D> operator[](const At& at) const {
    Tensor<Lanes<T, At>, D> tensor{};
    UNROLL for (int i = 0; i < D; ++i) tensor[i] = row(i)[at];
    return tensor;
  }
  template <class At>
  HOST_DEVICE void store(const At& at, const Tensor<Lanes<T, At>, D>& tensor) const {
    UNROLL for (int i = 0; i < D; ++i) row(i).store(at, tensor[i]);
  }
};

}  // namespace eddyline
