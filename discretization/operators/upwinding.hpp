/// A sensor blends central and upwind fluxes near extrema.
#pragma once

#include "discretization/operators/diffusivity.hpp"

namespace eddyline {

/// |sum |f| (x_N - x_P)| / sum |f| |x_N - x_P|: one at an extremum along the flow, and zero on an even slope.
template <class Faces, int C, class T = typename Faces::Value>
struct ExtremumSensor {
  static constexpr std::string_view name = "upwind_sensor";
  static constexpr Family family = Family::spmv;
  Faces faces;
  VectorView<const T, C> x;
  View<const T> f;
  View<T> sensor;

  Cost cost_per_row() const { return faces.cost({.arrays = 1}, (C + 1) * sizeof(T), 5 * C); }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    using Number = Lanes<T, Row>;
    const auto own = x[row];
    Vec<Number, C> net{};
    Number gross = least_divisor<T>;
    faces.cell(row).for_each_face(VISIT_FACE {
      const auto change = fabs(face.outward() * face.of(f)) * (x[face.neighbour()] - own);
      net += change;
      UNROLL for (int i = 0; i < C; ++i) gross += fabs(change[i]);
    });
    Number size = 0;
    UNROLL for (int i = 0; i < C; ++i) size += fabs(net[i]);
    sensor.store(row, size / gross);
  }
};

/// Upwind differences are central ones and a conductance of |f| / 2. A face takes the larger sensor of its two cells.
template <class T>
struct UpwindBlend {
  T share;
  View<const T> sensor;  ///< Left out if the share is zero.

  template <class Number, class Face>
  HOST_DEVICE Number conductance(const Number& own_sensor, const Face& face, const Number& flux) const {
    return (T(0.5) * share) * fabs(flux) * fmax(own_sensor, sensor[face.neighbour()]);
  }
};

/// A diffusivity with that blend.
template <class T, class Base = EddyDiffusivity<T>>
struct UpwindedDiffusivity : Base {
  UpwindBlend<T> blend;

  double bytes() const { return Base::bytes() + (blend.sensor ? sizeof(T) : 0); }

  template <class Row>
  HOST_DEVICE Vec<Lanes<T, Row>, 2> at(Row row) const {
    return {Base::at(row), blend.sensor ? blend.sensor[row] : Lanes<T, Row>(0)};
  }

  template <class Number, class Face>
  HOST_DEVICE Number conductance(const Vec<Number, 2>& own, const Face& face, const Number& flux) const {
    const Number k = Base::conductance(own[0], face, flux);
    return blend.sensor ? k + blend.conductance(own[1], face, flux) : k;
  }
};

/// frozen += sum conductance (u_N - u_P) / V. It sums the energy that its faces take, and its work on the cells.
template <class Faces, class T = typename Faces::Value, int D = Faces::dimension>
struct AddUpwinding {
  static constexpr std::string_view name = "upwinding";
  static constexpr Family family = Family::spmv;
  using Result = Totals<2>;
  using Frozen = typename Faces::Frozen;
  Faces faces;
  UpwindBlend<T> blend;
  VectorView<const T, D> u;
  View<const T> f;
  bool keeps_frozen;
  VectorView<Frozen, D> frozen;

  Cost cost_per_row() const {
    return faces.cost({.arrays = 1}, (D + 1) * sizeof(T) + (keeps_frozen ? 2 : 1) * D * sizeof(Frozen), 5 * D + 4);
  }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    using Number = Lanes<T, Row>;
    const auto own = u[row];
    const Number own_sensor = blend.sensor[row];
    const auto kept = keeps_frozen ? as<T>(frozen[row]) : Vec<Number, D>{};
    const auto cell = faces.cell(row);
    Vec<Number, D> sum{};
    Number loss = 0;
    cell.for_each_face(VISIT_FACE {
      const auto change = u[face.neighbour()] - own;
      const auto flux = blend.conductance(own_sensor, face, face.outward() * face.of(f)) * change;
      sum += flux;
      loss += dot(flux, change);
    });
    totals.add(0, as<Real>(T(0.5) * cell.integral(loss)));
    totals.add(1, as<Real>(cell.integral(dot(sum, own))));
    frozen.store(row, as<Frozen>(kept + cell.per_volume(sum)));
  }
};

}  // namespace eddyline
