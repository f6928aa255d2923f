/// Relations between boxes with sides along the axes. A box includes its sides.
#pragma once

#include "meshes/unstructured/geometry.hpp"

namespace eddyline {

inline bool meet(const Bounds& a, const Bounds& b) {
  for (int axis = 0; axis < 3; ++axis) {
    if (a.lower[axis] > b.upper[axis] || b.lower[axis] > a.upper[axis]) return false;
  }
  return true;
}

inline bool encloses(const Bounds& outer, const Bounds& inner) {
  return meet(outer, {inner.lower, inner.lower}) && meet(outer, {inner.upper, inner.upper});
}

inline Real squared_distance(const Bounds& a, const Bounds& b) {
  Real sum = 0;
  for (int axis = 0; axis < 3; ++axis) {
    sum += square(std::max({a.lower[axis] - b.upper[axis], b.lower[axis] - a.upper[axis], 0.0}));
  }
  return sum;
}

/// `other` must not be empty.
inline void unite(const Bounds& other, Bounds& bounds) {
  bounds.include(other.lower);
  bounds.include(other.upper);
}

}  // namespace eddyline
