/// Kernels of a body force. Unless they say otherwise, a row is a point at which it has been evaluated.
#pragma once

#include <cstdint>

#include "core/device/kernel.hpp"
#include "discretization/fields/vectors.hpp"

namespace eddyline {

/// Finds the largest |force - baseline|^2 and |opposed force|^2, and whether the force is not finite in the fluid. In a
/// solid it then becomes zero.
struct MeasureForce {
  static constexpr std::string_view name = "measure_force";
  static constexpr Family family = Family::dot;
  using Result = Totals<0, 3>;
  View<const std::uint8_t> is_solid;  ///< May be left out.
  Tensor<Real, 3> opposed;
  FieldView<const Real> baseline;  ///< May have no components.
  FieldView<Real> force;

  Cost cost_per_row() const {
    return {.bytes = 1.0 * (force.components + baseline.components) * sizeof(Real), .flops = 30};
  }

  HOST_DEVICE void operator()(Index row, Result& totals) const {
    const Vec3 f = load_vector(force, row);
    if (!std::isfinite(dot(f, f)))
      return is_solid && is_solid[row] != 0 ? store_vector({}, row, force) : totals.raise(2, 1);
    const Vec3 change = f - load_vector(baseline, row);
    const Vec3 part = dot(opposed, f);
    totals.raise(0, dot(change, change));
    totals.raise(1, dot(part, part));
  }
};

/// result = uniform + free a + opposed (a - b). Both fields may have no components.
template <class T>
struct CombineForces {
  static constexpr std::string_view name = "combine_forces";
  static constexpr Family family = Family::axpy;
  Vec3 uniform;
  Tensor<Real, 3> free;
  Tensor<Real, 3> opposed;
  FieldView<const Real> a;
  FieldView<const Real> b;
  FieldView<T> result;

  Cost cost_per_row() const {
    return {.bytes = 1.0 * (a.components + b.components) * sizeof(Real) + 1.0 * result.components * sizeof(T),
            .flops = 40};
  }

  HOST_DEVICE void operator()(Index row) const {
    const Vec3 f = load_vector(a, row);
    store_vector(uniform + dot(free, f) + dot(opposed, f - load_vector(b, row)), row, result);
  }
};

/// Gives each cell of a leaf the value of the point that stands for it. A row is a cell.
template <class T>
struct SpreadOverLeaves {
  static constexpr std::string_view name = "spread_force";
  static constexpr Family family = Family::axpy;
  int cell_bits;  ///< A leaf has two to this power.
  Index points_per_leaf;
  View<const Index> point_of_cell;
  View<const T> values;
  View<T> result;

  static Cost cost_per_row() { return {.bytes = sizeof(T)}; }

  HOST_DEVICE void operator()(Index row) const {
    result.store(row, values[(row >> cell_bits) * points_per_leaf + point_of_cell[row & ((1 << cell_bits) - 1)]]);
  }
};

}  // namespace eddyline
