/// The Euler equations of an ideal gas, and with a magnetic field those of ideal MHD:
///
///     U = (rho, rho u, E, B),   W = (rho, u, p, B),   E = p / (gamma - 1) + rho u^2 / 2 + B^2 / 2
#pragma once

#include "core/math/limiter.hpp"

namespace eddyline::compressible {

/// These choose as those of packs do. The library's, which pass over what is not a number, take a GPU more than twice
/// the instructions.
HOST_DEVICE Real fmax(Real a, Real b) { return a > b ? a : b; }
HOST_DEVICE Real fmin(Real a, Real b) { return a < b ? a : b; }

/// With a field, u and B have three components in 2D too.
template <int D, bool Magnetic>
struct IdealGas {
  static constexpr int dimension = D;
  static constexpr bool is_magnetic = Magnetic;
  static constexpr int velocities = Magnetic ? 3 : D;  // NOLINT(bugprone-branch-clone)
  static constexpr int energy = 1 + velocities;        ///< The place of E in U, and of p in W.
  static constexpr int field = energy + 1;
  static constexpr int count = field + (Magnetic ? 3 : 0);
  /// After U, a cell stores for each axis half the rise of B along it. B plus or minus that is the field on its faces.
  static constexpr int stored = count + (Magnetic ? D : 0);

  template <class Number>
  using State = Vec<Number, count>;

  explicit IdealGas(Real ratio) : gamma(ratio), energy_per_pressure(1 / (ratio - 1)) {}

  Real gamma;
  Real energy_per_pressure;

  /// The dot product of the vectors that begin at two places of two states.
  template <class Number>
  HOST_DEVICE static Number product(const State<Number>& a, int first_a, const State<Number>& b, int first_b) {
    Number sum = a[first_a] * b[first_b];
    UNROLL for (int i = 1; i < velocities; ++i) sum += a[first_a + i] * b[first_b + i];
    return sum;
  }

  /// B^2 / 2, of U or W.
  template <class Number>
  HOST_DEVICE static Number magnetic_energy(const State<Number>& W) {
    if constexpr (Magnetic) return 0.5 * product(W, field, W, field);
    return 0;
  }
  template <class Number>
  HOST_DEVICE static Number total_pressure(const State<Number>& W) {
    return Magnetic ? W[energy] + magnetic_energy(W) : W[energy];
  }

  template <class Number>
  HOST_DEVICE State<Number> primitive(const State<Number>& U) const {
    State<Number> W = U;
    const Number volume = 1.0 / U[0];
    UNROLL for (int i = 1; i < energy; ++i) W[i] *= volume;
    W[energy] = (gamma - 1) * (U[energy] - 0.5 * product(U, 1, W, 1) - magnetic_energy(U));
    return W;
  }

  template <class Number>
  HOST_DEVICE State<Number> conserved(const State<Number>& W) const {
    State<Number> U = W;
    UNROLL for (int i = 1; i < energy; ++i) U[i] *= W[0];
    U[energy] = energy_per_pressure * W[energy] + 0.5 * product(U, 1, W, 1);
    if constexpr (Magnetic) U[energy] += magnetic_energy(W);
    return U;
  }

  /// One if density and pressure are positive and finite, and otherwise zero.
  template <class Number>
  HOST_DEVICE static Number is_physical(const State<Number>& W) {
    const Number zero = 0;
    return if_positive(W[0], if_positive(W[energy], if_positive(1e300 - W[0] - W[energy], Number(1), zero), zero),
                       zero);
  }

  template <class Number>
  HOST_DEVICE static State<Number> flux(int axis, const State<Number>& W, const State<Number>& U) {
    const Number p = total_pressure(W);
    State<Number> F = W[1 + axis] * U;
    F[1 + axis] += p;
    F[energy] += p * W[1 + axis];
    if constexpr (Magnetic) {
      const Number across = W[field + axis];
      UNROLL for (int i = 0; i < 3; ++i) {
        F[1 + i] -= across * W[field + i];
        F[field + i] -= across * W[1 + i];
      }
      F[energy] -= across * product(W, 1, W, field);
    }
    return F;
  }

  /// rho c^2, for the speed c of sound or of the fast wave along an axis.
  template <class Number>
  HOST_DEVICE Number stiffness(int axis, const State<Number>& W) const {
    const Number acoustic = gamma * W[energy];
    if constexpr (Magnetic) {
      const Number mean = 0.5 * acoustic + magnetic_energy(W);
      return mean + sqrt(fmax(square(mean) - acoustic * square(W[field + axis]), Number(0)));
    }
    return acoustic;
  }

  /// The sum over the axes of (|u| + c) / h: the inverse of the step whose Courant number is one.
  template <class Number>
  HOST_DEVICE Number signal_rate(const State<Number>& W, const Vec3& inverse_size) const {
    const Number volume = 1.0 / W[0];
    Number rate = 0;
    UNROLL for (int axis = 0; axis < D; ++axis) {
      rate += inverse_size[axis] * (fabs(W[1 + axis]) + sqrt(stiffness(axis, W) * volume));
    }
    return rate;
  }

  /// A(W) d, where dW/dt = -A(W) dW/dx along an axis. `volume` is 1 / rho.
  template <class Number>
  HOST_DEVICE State<Number> quasilinear(int axis, const State<Number>& W, const Number& volume,
                                        const State<Number>& d) const {
    State<Number> result = W[1 + axis] * d;
    result[0] += W[0] * d[1 + axis];
    result[1 + axis] += volume * d[energy];
    result[energy] += gamma * W[energy] * d[1 + axis];
    if constexpr (Magnetic) {
      result[1 + axis] += volume * product(W, field, d, field);
      UNROLL for (int i = 0; i < 3; ++i) {
        result[1 + i] -= volume * W[field + axis] * d[field + i];
        result[field + i] += W[field + i] * d[1 + axis] - W[field + axis] * d[1 + i];
      }
    }
    return result;
  }
};

/// Half the limited slope: the least of the central one and of `steepness` times each one-sided one, or zero at an
/// extremum. A steepness of 1 is minmod, and one of 2 the monotonised central limiter.
template <class Number, int N>
HOST_DEVICE Vec<Number, N> half_slope(Real steepness, const Vec<Number, N>& before, const Vec<Number, N>& own,
                                      const Vec<Number, N>& after) {
  const Real factor = 0.5 * steepness;
  const Real to_central = steepness > 1 ? 0.25 : 0.5;
  Vec<Number, N> slope;
  UNROLL for (int i = 0; i < N; ++i) {
    const Number scaled = factor * own[i];  // The factor is a power of two, so fusing these products changes no bit.
    const Number a = scaled - factor * before[i];
    const Number b = factor * after[i] - scaled;
    slope[i] = minmod(a, b, to_central * (a + b));
  }
  return slope;
}

}  // namespace eddyline::compressible
