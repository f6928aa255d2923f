/// Kernels that finish a field which a function has given.
#pragma once

#include <cstdint>

#include "core/device/kernel.hpp"
#include "core/formula/points.hpp"
#include "discretization/fields/eddies.hpp"
#include "discretization/fields/vectors.hpp"

namespace eddyline {

/// Sets the values in solids to zero, and finds whether another is not finite.
template <class T>
struct KeepToFluid {
  static constexpr std::string_view name = "keep_to_fluid";
  static constexpr Family family = Family::dot;
  using Result = Totals<0, 1>;
  View<const std::uint8_t> is_solid;  ///< May be left out.
  FieldView<T> values;
  View<Real> faults;  ///< One for each such cell. May be left out.

  Cost cost_per_row() const { return {.bytes = 1.0 * values.components * sizeof(T), .flops = 3}; }

  HOST_DEVICE void operator()(Index row, Result& totals) const {
    if (is_solid && is_solid[row] != 0) return store_vector({}, row, values);
    const Vec3 value = load_vector(values, row);
    if (std::isfinite(value[0] + value[1] + value[2])) return;
    totals.raise(0, 1);
    if (faults) faults.store(row, 1);
  }
};

/// u += size eddies(x) + shift, in the fluid.
template <class T>
struct AddEddies {
  static constexpr std::string_view name = "initial_eddies";
  static constexpr Family family = Family::axpy;
  static constexpr int lanes = point_lanes;
  Points centres;
  View<const std::uint8_t> is_solid;  ///< May be left out.
  const Mode* modes;                  ///< Likewise, with `size`.
  View<const T> size;
  Vec3 shift;
  FieldView<T> u;

  Cost cost_per_row() const {
    return {.bytes = (2.0 * u.components + 1) * sizeof(T), .flops = size ? 40.0 * mode_count : 3};
  }

  HOST_DEVICE void operator()(Index row) const { add<1>(row); }
  HOST_INLINE void operator()(Rows<lanes> rows) const { add<lanes>(static_cast<Index>(rows.first)); }

  template <int Lanes>
  HOST_DEVICE void add(Index first) const {
    Real eddies[3][Lanes]{};
    if (size) {
      Real x[3][Lanes];
      centres.load(first, x);
      add_modes(modes, x, eddies);
    }
    for (int i = 0; i < Lanes; ++i) {
      const Index row = first + i;
      if (is_solid && is_solid[row] != 0) continue;
      const Vec3 eddy = Real{size ? size[row] : 0} * Vec3{eddies[0][i], eddies[1][i], eddies[2][i]};
      store_vector(load_vector(u, row) + eddy + shift, row, u);
    }
  }
};

}  // namespace eddyline
