/// Least-squares gradients, fitted to the differences across a cell's faces with weights 1 / |d|^2. The kernels find
/// the vectors l in grad u = sum (u_N - u_P) l^T.
#pragma once

#include "core/math/eigenvalues.hpp"
#include "core/math/inverse.hpp"
#include "discretization/grids/unstructured/viscous_links.hpp"

namespace eddyline {

/// The moments of a cell's offsets. The ghost of a boundary that gives no value is a mirror image.
struct GradientFit {
  Tensor<Real, 3> moments{};

  HOST_DEVICE explicit GradientFit(int dimension) { moments[2][2] = dimension == 2 ? 1 : 0; }

  HOST_DEVICE static Vec3 offset_of(const Link& link, bool has_value) {
    return link.is_boundary() && link.a > 0 && !has_value ? link.S / link.a : link.d;
  }
  HOST_DEVICE static Vec3 weighted(const Vec3& offset) { return offset / dot(offset, offset); }
  HOST_DEVICE static Tensor<Real, 3> moment_of(const Vec3& offset) { return outer(weighted(offset), offset); }
};

/// Fitted to the cells alone. The interpolation to faces uses it, since it needs no boundary value.
struct FitInteriorGradients {
  static constexpr std::string_view name = "fit_interior_gradients";
  static constexpr Family family = Family::spmv;
  LinkView table;
  View<Vec<float, 3>> weights;  ///< Of each entry.

  Cost cost_per_row() const { return table.cost(sizeof(Vec<float, 3>), 60); }

  HOST_DEVICE void operator()(Index cell) const {
    // Mirror images that make up more of the fit in some direction, as in a corner's tetrahedron, are only partly
    // removed. The weights then grow at most fivefold. The image of a regular tetrahedron makes up three quarters.
    constexpr Real most_mirror_share = 0.8;
    GradientFit fit(table.dimension);
    Tensor<Real, 3> mirrors{};
    table.for_each_link(cell, [&](Offset /*entry*/, const Link& link) {
      const Tensor<Real, 3> moment = fit.moment_of(fit.offset_of(link, false));
      fit.moments += moment;
      if (link.is_boundary()) mirrors += moment;
    });
    if (trace(mirrors) > 0) {
      const Real share = largest_eigenvalue(product(symmetric_inverse(fit.moments), mirrors));
      fit.moments -= std::min(1.0, most_mirror_share / share) * mirrors;
    }
    const Tensor<Real, 3> solver = symmetric_inverse(fit.moments);
    table.for_each_link(cell, [&](Offset entry, const Link& link) {
      if (!link.is_boundary()) weights.store(entry, without_round_off(dot(solver, fit.weighted(link.d))));
    });
  }
};

/// The terms that a cell's gradient adds to the viscous fluxes of its faces are explicit. They add no energy while
/// their norm, against that of the plain differences, is at most one.
struct ExplicitNorms {
  Tensor<Real, 3> areas{};
  Tensor<Real, 3> remainders{};
  Tensor<Real, 3> inner_weights{};  ///< Before the fit's solver is applied to them.
  Tensor<Real, 3> boundary_weights{};

  HOST_DEVICE void add(const Link& link, Real a, const Vec3& weight) {
    if (a == 0) return;
    const Real inverse = 1 / a;
    const Vec3 remainder = ViscousSplit::remainder(link, a);
    areas += outer(inverse * link.S, link.S);
    remainders += outer(inverse * remainder, remainder);
    if (link.is_boundary()) {
      boundary_weights += outer(inverse * weight, weight);
    } else {
      inner_weights += outer(inverse * weight, weight);
    }
  }

  /// A boundary's face has `boundary_share` of the viscosity of the others.
  HOST_DEVICE Tensor<Real, 3> gradients(const Tensor<Real, 3>& solver, Real boundary_share) const {
    return product(solver, product(inner_weights + boundary_weights / boundary_share, solver));
  }
  /// Of the non-orthogonal correction. In a parallelogram it is the sine of the angle.
  HOST_DEVICE Real correction(const Tensor<Real, 3>& of_gradients) const {
    return std::sqrt(std::max(0.0, largest_eigenvalue(product(remainders, of_gradients))));
  }
  /// Of the transposed stress. It is one in any box, and partly cancels the other.
  HOST_DEVICE Real transposed(const Tensor<Real, 3>& of_gradients) const {
    return std::sqrt(largest_eigenvalue(areas) * largest_eigenvalue(of_gradients));
  }
};

/// The ghosts take part. The weights are limited where the non-orthogonal correction would add energy.
struct FitViscousGradients {
  static constexpr std::string_view name = "fit_viscous_gradients";
  static constexpr Family family = Family::spmv;
  LinkView table;
  ViscousSplit split;
  View<const char> has_value;  ///< Of each boundary.
  View<const Index> slots;     ///< Of each entry.
  FieldView<float> weights;    ///< Of each slot.
  /// The share that a cell may take of the explicit terms with an eddy viscosity. May be left out.
  View<float> stress_limiters;

  Cost cost_per_row() const { return table.cost(sizeof(Index) + 3 * sizeof(float), 200); }

  HOST_DEVICE bool gives_value(const Link& link) const { return link.is_boundary() && has_value[link.boundary] != 0; }

  HOST_DEVICE void operator()(Index row) const {
    // The norms are reached only if a cell's gradient and its neighbours' all take their worst direction. Ordinary
    // tetrahedra have more than one, and would lose their consistency if that were limited.
    constexpr Real most_correction = 3;
    // An eddy viscosity grows with the gradient, so its terms are held more tightly.
    constexpr Real most_explicit_stress = 2.5;
    // A wall's face has no eddy viscosity, and only the wall's friction opposes what its link does to the gradient.
    constexpr Real wall_share = 0.002;

    GradientFit fit(table.dimension);
    ExplicitNorms norms;
    bool is_at_wall = false;
    table.for_each_link(row, [&](Offset /*entry*/, const Link& link) {
      const Vec3 offset = fit.offset_of(link, gives_value(link));
      fit.moments += fit.moment_of(offset);
      if (split.errors) norms.add(link, split.coefficient(row, link), fit.weighted(offset));
      is_at_wall = is_at_wall || gives_value(link);
    });
    Tensor<Real, 3> solver = symmetric_inverse(fit.moments);
    if (split.errors) {
      const Tensor<Real, 3> gradients = norms.gradients(solver, 1);
      const Real correction = norms.correction(gradients);
      const Real limiter = 1 / std::max(1.0, correction / most_correction);
      const Real largest = std::max((correction + norms.transposed(gradients)) / most_explicit_stress,
                                    is_at_wall ? norms.correction(norms.gradients(solver, wall_share)) : 0);
      if (stress_limiters) stress_limiters.store(row, static_cast<float>(1 / std::max(1.0, limiter * largest)));
      solver *= limiter;
    }
    table.for_each_link(row, [&](Offset entry, const Link& link) {
      const Vec3 weight = dot(solver, fit.weighted(fit.offset_of(link, gives_value(link))));
      store_components(weights, slots[entry], without_round_off(weight));
    });
  }
};

}  // namespace eddyline
