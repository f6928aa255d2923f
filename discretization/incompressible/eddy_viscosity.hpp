/// Subgrid models: the eddy viscosity, in m^2/s, from the velocity gradient g and the cell's width V^(1/D).
/// A number is a scalar or a pack. In 2D, g is that of a 3D flow that does not vary along z.
#pragma once

#include <concepts>
#include <type_traits>
#include <variant>

#include "core/math/pack.hpp"
#include "core/math/tensor.hpp"
#include "discretization/flow/flow_settings.hpp"

namespace eddyline {

template <class Model>
concept EddyViscosity = std::is_trivially_copyable_v<Model> &&
    requires(const Model model, Tensor<Real, 3> g, Real width) {
  { model(g, width) } -> std::same_as<Real>;
};

/// Keeps a quotient zero where the fluid is at rest.
constexpr Real least_divisor = 1e-200;

/// No model.
struct Laminar {
  template <class T, int D>
  HOST_DEVICE T operator()(const Tensor<T, D>& /*g*/, const T& /*width*/) const {
    return T(0);
  }
};

/// (c width)^2 sqrt(2 S:S). Smagorinsky, Mon. Weather Rev. 91 (1963).
struct Smagorinsky {
  Real c;

  template <class T, int D>
  HOST_DEVICE T operator()(const Tensor<T, D>& g, const T& width) const {
    const Tensor<T, D> S = symmetric_part(g);
    return square(c * width) * sqrt(2.0 * contract(S, S));
  }
};

/// (c width)^2 (Q:Q)^(3/2) / ((S:S)^(5/2) + (Q:Q)^(5/4)), where Q is the symmetric part of g g without its trace.
/// Nicoud and Ducros, Flow Turbul. Combust. 62 (1999).
struct Wale {
  Real c;

  template <class T, int D>
  HOST_DEVICE T operator()(const Tensor<T, D>& g, const T& width) const {
    const Tensor<T, D> S = symmetric_part(g);
    Tensor<T, D> Q = symmetric_part(product(g, g));
    const T third = (1.0 / 3) * trace(Q);
    UNROLL for (int i = 0; i < D; ++i) Q[i][i] -= third;
    const T SS = contract(S, S);
    const T QQ = contract(Q, Q) + Real{3 - D} * square(third);
    const T root = sqrt(QQ);
    return square(c * width) * QQ * root / (square(SS) * sqrt(SS) + QQ * sqrt(root) + least_divisor);
  }
};

/// c width^2 sqrt(B / g:g), where B is the second invariant of g g^T. Vreman, Phys. Fluids 16 (2004).
struct Vreman {
  Real c;

  template <class T, int D>
  HOST_DEVICE T operator()(const Tensor<T, D>& g, const T& width) const {
    const Tensor<T, D> b = product(g, transpose(g));
    const T B = fmax(T(0), 0.5 * (square(trace(b)) - contract(b, b)));
    return c * square(width) * sqrt(B / (trace(b) + least_divisor));
  }
};

static_assert(EddyViscosity<Laminar> && EddyViscosity<Smagorinsky> && EddyViscosity<Wale> && EddyViscosity<Vreman>);

using AnyEddyViscosity = std::variant<Laminar, Smagorinsky, Wale, Vreman>;

inline AnyEddyViscosity model_of(const FlowSettings& settings) {
  const Real c = settings.eddy_constant.value_or(default_constant(settings.eddy_model));
  switch (settings.eddy_model) {
    case EddyModel::wale: return Wale{c};
    case EddyModel::smagorinsky: return Smagorinsky{c};
    case EddyModel::vreman: return Vreman{c};
    case EddyModel::dynamic: return Smagorinsky{1};  // `FaceTerms` then finds the constant of each cell.
    case EddyModel::none: break;
  }
  return Laminar{};
}

}  // namespace eddyline
