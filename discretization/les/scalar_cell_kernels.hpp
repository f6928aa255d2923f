/// The transport of the scalar, on `Faces`.
#pragma once

#include "discretization/incompressible/stage_update.hpp"
#include "discretization/les/upwind_kernels.hpp"

namespace eddyline {

template <class T>
struct Diffusivity {
  Real molecular;
  Real eddy_share;     ///< The inverse of the turbulent Prandtl number.
  View<const T> eddy;  ///< Left out without a model.

  double bytes() const { return eddy ? sizeof(T) : 0; }

  template <class Row, class Other>
  HOST_DEVICE Lanes<Real, Row> between(Row row, const Other& other) const {
    if (!eddy) return molecular;
    return molecular + (0.5 * eddy_share) * (as<Real>(eddy[row]) + as<Real>(eddy[other]));
  }
};

/// A `ScalarStage`, with the rate sum (diffusivity a - f / 2) (x_N - x_P). A uniform scalar stays so exactly.
template <class Faces>
struct AdvanceScalar {
  static constexpr std::string_view name = "scalar";
  static constexpr Family family = Family::spmv;
  Faces faces;
  Diffusivity<typename Faces::Stored> diffusivity;
  Blend blend;
  ScalarStage stage;

  Cost cost_per_row() const {
    const double vectors = 3 + (stage.source ? 1 : 0) + (blend.roughness ? 1 : 0);
    return faces.cost(true, vectors * sizeof(Real) + diffusivity.bytes(), 10);
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    using Number = Lanes<Real, Row>;
    const Number own = stage.x[row];
    Number rate = stage.source ? stage.source[row] : Number(0);
    faces.for_each(
        row, stage.f, VISIT_FACE {
          Number conductance = diffusivity.between(row, other) * a - 0.5 * flux;
          if (blend.roughness) conductance += blend.conductance(row, other, flux);
          rate += conductance * (stage.x[other] - own);
        });
    stage.next.store(row, stage.start[row] + stage.weight * rate);
  }
};

/// Of `ScalarLimits`: the rate, its part by motion, and the buoyancy. The scalar takes half steps of Runge-Kutta 3.
/// Motion includes the frequency of gravity waves, sqrt(buoyancy |grad x|).
template <class Faces>
struct ScalarRates {
  static constexpr std::string_view name = "scalar_rates";
  static constexpr Family family = Family::spmv;
  using Result = Totals<0, 3>;
  Faces faces;
  Diffusivity<typename Faces::Stored> diffusivity;
  Real upwind;
  Real buoyancy;
  Real reference;
  View<const Real> x;
  View<const Real> f;
  FieldView<Real> rates;  ///< May be left out.

  Cost cost_per_row() const { return faces.cost(true, sizeof(Real) + diffusivity.bytes(), 12); }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    using Number = Lanes<Real, Row>;
    const Number own = x[row];
    Number convection = 0;
    Number diffusion = 0;
    Number squared_slope = 0;
    faces.for_each(
        row, f, VISIT_FACE {
          convection += 0.5 * fabs(flux);
          diffusion += 2.0 * diffusivity.between(row, other) * a;
          squared_slope += a * square(x[other] - own);
        });
    const Number motion = fmax(((1 + upwind) / 3) * convection, sqrt(buoyancy * sqrt(squared_slope)));
    note_rates(row, motion, diffusion, RateWeights{1, 1 / 4.4}, rates, totals);
    totals.raise(2, buoyancy * fabs(own - reference));
  }
};

}  // namespace eddyline
