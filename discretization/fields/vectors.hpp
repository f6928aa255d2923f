/// Vectors of three doubles in and out of fields of any dimension and precision. In 2D the third component is zero.
#pragma once

#include <algorithm>
#include <vector>

#include "core/memory/array.hpp"

namespace eddyline {

template <class T>
void upload_vectors(const std::vector<Vec3>& vectors, Field<T>& field) {
  std::vector<T> component(vectors.size());
  for (int axis = 0; axis < field.components(); ++axis) {
    std::ranges::transform(vectors, component.begin(),
                           [&](const Vec3& vector) { return static_cast<T>(vector[axis]); });
    field.upload(axis, component);
  }
}

/// For kernels that are too short to be worth compiling for each dimension.
template <class T>
HOST_DEVICE Vec3 load_vector(FieldView<T> field, Index at) {
  Vec3 vector{};
  UNROLL for (int i = 0; i < 3; ++i) vector[i] = i < field.components ? field.component(i)[at] : 0;
  return vector;
}

template <class T>
HOST_DEVICE void store_vector(const Vec3& vector, Index at, FieldView<T> field) {
  UNROLL for (int i = 0; i < 3; ++i) {
    if (i < field.components) field.component(i).store(at, static_cast<T>(vector[i]));
  }
}

}  // namespace eddyline
