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
  HOST_INLINE Pack<Value, W> operator[](Rows<W> at) const {
    return Pack<Value, W>::load(data + at.first);
  }
  template <int W>
  HOST_INLINE Pack<Value, W> operator[](const Columns<W>& at) const {
    return at.consecutive ? Pack<Value, W>::load(data + at.indices[0] + at.shift)
                          : Pack<Value, W>::gather(data, at.indices);
  }

  /// Asks the CPU for what a pass through the array will want a little after `at`. Its own prefetcher falls behind a
  /// sparse product; pointwise kernels gain nothing.
  HOST_INLINE void prefetch(Offset at) const {
    constexpr int bytes_ahead = 2048;
    __builtin_prefetch(data + at + bytes_ahead / sizeof(T));
  }

  /// A load of something that no other thread will want, which a GPU keeps from crowding its caches.
  HOST_DEVICE Value read_once(Offset at) const {
#ifdef __CUDA_ARCH__
    return __ldcs(data + at);
#else
    return data[at];
#endif
  }

  HOST_DEVICE void store(Offset at, Value value) const { data[at] = value; }
  template <int W>
  HOST_INLINE void store(Rows<W> at, const std::type_identity_t<Pack<Value, W>>& value) const {
    value.store(data + at.first);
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
