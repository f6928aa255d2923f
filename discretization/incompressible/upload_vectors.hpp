#pragma once

#include <algorithm>
#include <vector>

#include "core/memory/array.hpp"

namespace eddyline {

/// Copies as many components of each vector as the field has.
inline void upload_vectors(const std::vector<Vec3>& vectors, Field<Real>& field) {
  std::vector<Real> component(vectors.size());
  for (int axis = 0; axis < field.components(); ++axis) {
    std::ranges::transform(vectors, component.begin(), [&](const Vec3& vector) { return vector[axis]; });
    field.upload(axis, component);
  }
}

}  // namespace eddyline
