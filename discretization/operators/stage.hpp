/// What a time scheme asks of convection and diffusion.
#pragma once

#include "core/device/kernel.hpp"
#include "core/memory/view.hpp"
#include "discretization/fields/field_sum.hpp"

namespace eddyline {

/// A force per unit mass: a uniform part, and a field that may be left out.
template <class T>
struct Acceleration {
  Vec3 uniform{};
  FieldView<const T> field;
};

/// The same in the fields' precision.
template <class T>
struct StageForce {
  StageForce() = default;
  StageForce(const Acceleration<T>& force) : uniform(as<T>(force.uniform)), field(force.field) {}

  Vec<T, 3> uniform{};
  FieldView<const T> field;
};

/// What makes up for fluxes that have not been projected: R gains (M f) (kappa u_P + gamma d) / V, where d is the mean
/// of u_N - u_P, weighted by |f|. So the ghosts of walls, which a wall model scales, have no part in it.
template <class T>
struct DivergenceTerm {
  T kappa = 0;
  T gamma = 0;
};

/// One evaluation of R, the rate of change of u by all but the pressure, and next = sum of terms + rate_weight R.
template <class T>
struct Stage {
  FieldView<T> u;
  View<const T> flux;
  View<const T> upwind;  ///< Each cell's share of upwind differences. May be left out.
  DivergenceTerm<T> divergence;
  StageForce<T> force;

  Vec<FieldTerm<T>, 4> terms{};
  Real rate_weight = 0;
  FieldView<T> next;  ///< It may be a term's field, but not u.
  FieldView<T> rate;  ///< Receives R. It may be a term's field too, or be left out.
};

/// a p + b (its last change), with their ghosts. A mesh carries their gradients along.
template <class T>
struct PressureTerm {
  T a = 0;
  T b = 0;
  View<const T> p;
  View<const T> change;
  FieldView<const T> grad_p;
  FieldView<const T> grad_p_change;

  template <class At>
  HOST_DEVICE Lanes<T, At> operator[](const At& at) const {
    return a * p[at] + b * change[at];
  }
};

enum class StagePlace { first, inner, last };

/// A stage of the classical Runge-Kutta method, where R includes the terms that are held through the step:
///
///     next = start + span R(u)
///
/// The last adds (u_2 + 2 u_3 + u - 4 start) / 3 + Gc (pressure) - theta b. The first is carried by `flux`, and the
/// others by the mean of their own velocities, plus the `excess` of that flux over the first one's mean.
template <class T>
struct RungeKuttaStage {
  FieldView<T> u;
  FieldView<const T> start;
  View<const T> flux;
  View<T> excess;
  DivergenceTerm<T> divergence;
  StageForce<T> force;
  T span = 0;
  FieldView<T> next;  ///< It may be `second`.

  FieldView<const T> second;
  FieldView<const T> third;
  PressureTerm<T> pressure;
  T theta = 0;
  FieldView<const T> balanced;  ///< b. May be left out.
};

/// z = A r, where A is the linear part of shift - R, over its diagonal. It has the boundary values zero.
template <class T>
struct ImplicitProduct {
  View<const T> flux;
  View<const T> upwind;
  View<const T> shift;
  View<const float> diagonal;
  FieldView<float> r;
  FieldView<const float> q;
  FieldView<float> z;
  FieldView<const float> inertia;  ///< What a mass matrix adds to shift r. May be left out.
};

/// z . q, z . r and z . z, weighted by the volume times the diagonal.
using ImplicitSums = Totals<3>;

/// Weights of the Gershgorin bounds of convection and diffusion, whose sum is the inverse of a cell's stable step.
struct RateWeights {
  Real convection = 0;
  Real diffusion = 0;
  bool has_roughness = true;  ///< See `FluidMotion`.
};

/// The largest of those bounds among the cells, in 1/s.
struct SpectralRadii {
  Real weighted = 0;
  Real convection = 0;
  Real diffusion = 0;
  Real squares = 0;        ///< The sum over the cells of the convective bound's.
  Real fourth_powers = 0;  ///< Likewise.

  /// The convective bound of a typical cell of those that move.
  Real typical_convection() const { return squares > 0 ? std::sqrt(fourth_powers / squares) : 0; }

  /// From the totals of `StabilityBounds`.
  static SpectralRadii of(const auto& totals) {
    return {totals.maximum(0), totals.maximum(1), totals.maximum(2), totals.sum(0), totals.sum(1)};
  }
};

}  // namespace eddyline
