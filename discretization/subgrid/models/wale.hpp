#pragma once

#include <string_view>

#include "discretization/subgrid/tensor_algebra.hpp"

namespace eddyline {

/// The wall-adapting local eddy viscosity (WALE), nu_t = (c width)^2 (Q:Q)^(3/2) / ((S:S)^(5/2) + (Q:Q)^(5/4)), where Q
/// is the symmetric part of g g without its trace. Nicoud and Ducros, Flow Turbul. Combust. 62 (1999).
struct Wale {
  static constexpr std::string_view name = "wale";
  /// For a cutoff in the inertial range, from the decay of isotropic turbulence.
  static constexpr Real inertial_constant = 0.5;
  Real c = 0.325;
  Real c_inertial = 0;
  Real nu = 0;

  /// With nu_i the eddy viscosity of the inertial constant, nu_t is then at least sqrt(nu_i^2 + nu^2) - nu. Meyers and
  /// Sagaut, J. Fluid Mech. 569 (2006).
  void let_constant_rise(Real viscosity) {
    c_inertial = inertial_constant;
    nu = viscosity;
  }

  template <class T, int D>
  HOST_DEVICE T operator()(const Tensor<T, D>& g, const T& width) const {
    using R = Scalar<T>;
    const ScaledTensor<T, D> scaled(g);
    const Tensor<T, D> S = symmetric_part(scaled.shape);
    Tensor<T, D> Q = symmetric_part(product(scaled.shape, scaled.shape));
    const T third = R(1.0 / 3) * trace(Q);
    UNROLL for (int i = 0; i < D; ++i) Q[i][i] -= third;
    const T SS = contract(S, S);
    const T QQ = D == 2 ? contract(Q, Q) + square(third) : contract(Q, Q);
    const T root = sqrt(QQ);
    const T rate = scaled.size * (QQ * root / (square(SS) * sqrt(SS) + QQ * sqrt(root) + least_divisor<R>));
    const T nu_i = square(static_cast<R>(c_inertial) * width) * rate;
    // The bounds hold where the squares underflow.
    const T total = fmax(nu_i, sqrt(square(nu_i) + square(static_cast<R>(nu))));
    return fmax(square(static_cast<R>(c) * width) * rate, fmin(nu_i, total - static_cast<R>(nu)));
  }
};

}  // namespace eddyline
