/// What a kernel sees of a grid. Each operator is written once, as a sum over the faces of a cell:
///
///     const auto cell = faces.cell(row);
///     cell.for_each_face(VISIT_FACE { net += face.outward() * face.of(f); });
///     divergence.store(row, cell.per_volume(net));
///
/// `MeshFaces` reads the geometry from sliced-ELLPACK slots. `BlockFaces` derives it from the leaf, and unrolls the
/// loop; if it `is_graded()`, each leaf has a short table along each axis. With P the cell and N the one behind a face,
/// a face has
///
///     neighbour()              where a vector of cells holds N, which may be a ghost
///     of(f)                    its entry in a vector of faces
///     area()                   S, so that dot(area(), u) is a flux as it is stored
///     outward()                the factor that makes a stored flux the one out of P
///     gradient_coefficient()   c in (G p) = c (p_N - p_P), as a stored flux
///     viscous_coefficient()    a in the outward diffusive flux -diffusivity a (x_N - x_P)
///     gradient_weight()        l in grad x = sum (x_N - x_P) l
///     offset()                 x_N - x_P
///     bias()                   P's weight in the interpolation, less one half: on an irregular mesh, or on any blocks
///
/// and a cell has
///
///     for_each_face(visit)
///     for_each_link(visit)     the same, and then its link to a solid that cuts it, which carries no flux
///     per_volume(sum), integral(sum)     of outward fluxes: over the cell's volume, or whole
///     volume(), width()
///     force_shares()           what each component of a body force is weighted by
///     writer(f)                `set(face, value)` and at last `flush()` store a vector of faces
#pragma once

#include "core/device/kernel.hpp"
#include "core/memory/view.hpp"

namespace eddyline {

/// The head of a lambda for `for_each_face`.
#define VISIT_FACE [&](const auto& face) __attribute__((always_inline))

/// What the faces are wanted for. Their weights allow for that variable's boundary conditions.
enum class Variable {
  pressure,
  balanced_force,  ///< As for the pressure, with `offset`.
  velocity,
  scalar
};

/// What the ghosts between two levels of blocks stand for. With c the coarse cell's value, and m the mean of the fine
/// cells' weighted by their faces, each choice gives the two sides the same flux.
enum class CoarseFine {
  neighbour,  ///< c for a fine cell, and m for the coarse one.
  slope,      ///< Every cell's difference from its ghost gives the gradient between c and m.
  common,     ///< Every cell's mean with its ghost is (2 c + m) / 3: the transpose of `slope`.
  /// As `neighbour`, with c moved along the face to each fine cell, by its slope. The fine faces then differ as they
  /// should, while their mean stays.
  interpolated,
  face_value,  ///< Every cell's mean with its ghost is (c + 2 m) / 3, moved likewise. It is exact for a linear field.
  ignored      ///< They are left as they are.
};

/// What a kernel reads of each face, for its cost.
struct FaceReads {
  bool area = false;
  bool gradient_coefficient = false;
  bool viscous_coefficient = false;
  bool gradient_weight = false;
  bool offset = false;
  bool skewness = false;
  bool non_orthogonality = false;
  int arrays = 0;  ///< Vectors of faces that it reads or writes.
};

/// A vector along one axis. Once a loop over the sides is unrolled, its other components cost nothing.
template <class Number>
struct AxisVector {
  int axis;
  Number length;

  template <class Factor>
  friend HOST_DEVICE AxisVector operator*(const Factor& factor, AxisVector vector) {
    vector.length *= factor;
    return vector;
  }

  template <int D>
  friend HOST_DEVICE Vec<Number, D>& operator+=(Vec<Number, D>& sum, const AxisVector& vector) {
    sum[vector.axis] += vector.length;
    return sum;
  }

  template <int D>
  friend HOST_DEVICE Number dot(const Vec<Number, D>& a, const AxisVector& b) {
    return b.length * a[b.axis];
  }

  template <int D>
  friend HOST_DEVICE Vec<Number, D> dot(const Tensor<Number, D>& A, const AxisVector& x) {
    return x.length * transpose(A)[x.axis];
  }
};

template <class To, class From>
HOST_DEVICE auto as(const AxisVector<From>& vector) {
  return AxisVector<decltype(as<To>(vector.length))>{vector.axis, as<To>(vector.length)};
}

}  // namespace eddyline
