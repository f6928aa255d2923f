/// The bounded blend of convection, on `Faces`.
#pragma once

#include "discretization/incompressible/eddy_viscosity.hpp"
#include "discretization/les/faces.hpp"

namespace eddyline {

/// |sum |f| (x_N - x_P)| / sum |f| |x_N - x_P|: one at an extremum along the flow, and zero on an even slope.
template <class Faces, int C>
struct FindRoughness {
  static constexpr std::string_view name = "roughness";
  static constexpr Family family = Family::spmv;
  Faces faces;
  VectorView<const Real, C> x;
  View<const Real> f;
  View<Real> roughness;

  Cost cost_per_row() const { return faces.cost(true, (C + 1) * sizeof(Real), 5 * C); }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    using Number = Lanes<Real, Row>;
    const auto own = x[row];
    Vec<Number, C> net{};
    Number gross = least_divisor;
    faces.for_each(
        row, f, VISIT_FACE {
          const auto change = fabs(flux) * (x[other] - own);
          net += change;
          UNROLL for (int i = 0; i < C; ++i) gross += fabs(change[i]);
        });
    Number size = 0;
    UNROLL for (int i = 0; i < C; ++i) size += fabs(net[i]);
    roughness.store(row, size / gross);
  }
};

/// Upwind differences are central ones and a conductance of |f| / 2. A face has the share of its rougher cell.
struct Blend {
  Real share;
  View<const Real> roughness;

  template <class Row, class Other, class Number>
  HOST_DEVICE Number conductance(Row row, const Other& other, const Number& flux) const {
    return (0.5 * share) * fabs(flux) * fmax(roughness[row], roughness[other]);
  }
};

/// source += sum conductance (u_N - u_P). It sums the energy that this takes.
template <class Faces, int D = Faces::dimension, class T = typename Faces::Stored>
struct AddUpwinding {
  static constexpr std::string_view name = "upwinding";
  static constexpr Family family = Family::spmv;
  using Result = Totals<1>;
  Faces faces;
  Blend blend;
  VectorView<const Real, D> u;
  View<const Real> f;
  bool keeps_source;
  VectorView<T, D> source;

  Cost cost_per_row() const {
    return faces.cost(true, (D + 1) * sizeof(Real) + (keeps_source ? 2 : 1) * D * sizeof(T), 5 * D + 4);
  }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    using Number = Lanes<Real, Row>;
    const auto own = u[row];
    auto sum = keeps_source ? as<Real>(source[row]) : Vec<Number, D>{};
    Number loss = 0;
    faces.for_each(
        row, f, VISIT_FACE {
          const auto change = u[other] - own;
          const auto pull = blend.conductance(row, other, flux) * change;
          sum += pull;
          loss += dot(pull, change);
        });
    totals.add(0, 0.5 * faces.volume(row) * loss);
    source.store(row, as<T>(sum));
  }
};

}  // namespace eddyline
