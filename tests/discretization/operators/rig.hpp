#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <numeric>

#include "core/math/random.hpp"
#include "discretization/fields/vectors.hpp"
#include "discretization/time/equations.hpp"
#include "tests/support/flows.hpp"

namespace eddyline {

/// A bound on the round-off in a sum over a few thousand cells, relative to the norms of its factors.
constexpr Real round_off = 1e-12;

/// The operators of a grid, on vectors that hold a value for each of its cells on every rank.
class Rig {
 public:
  using Scalars = std::vector<Real>;
  using Vectors = std::vector<Vec3>;

  Rig(Device& device, const Mesh& mesh, const FlowSettings& settings) : device_(device), cells_(mesh, world_) {
    take(discretize(device, world_, *cells_.subdomain, settings));
  }
  Rig(Device& device, const BlockGrid& grid, const FlowSettings& settings) : device_(device), cells_(grid, world_) {
    take(discretize(device, world_, grid, settings));
  }

  Real volume(Index cell) const { return cells_.volumes[cell]; }

  template <class Function>
  auto on_cells(const Function& function) const {
    std::vector<decltype(function(0))> values;
    values.reserve(cells_.count());
    for (Index cell = 0; cell < cells_.count(); ++cell) values.push_back(function(cell));
    return values;
  }
  Scalars random_scalars(int seed) const {
    return on_cells([&](Index cell) { return random_number(seed, cell); });
  }
  Vectors random_vectors(int seed) const {
    const std::array<Scalars, 3> parts{random_scalars(seed), random_scalars(seed + 100), random_scalars(seed + 200)};
    return on_cells([&](Index c) { return Vec3{parts[0][c], parts[1][c], layout_.dimension == 3 ? parts[2][c] : 0}; });
  }

  /// Sets f = Gamma u and returns M f.
  Scalars divergence(const Vectors& u) {
    Field<Real> velocity = field(u);
    made_.operators->interpolate(1, velocity.view(), BoundaryValues::zero, 0, f_.view());
    return subtract_gradient(Scalars(u.size()));
  }
  /// Sets f -= G p and returns M f.
  Scalars subtract_gradient(const Scalars& p) {
    Array<Real> poisson_rhs(device_, layout_.cells);
    Array<Real> result(device_, f_.size());
    made_.operators->subtract_face_gradient(1, array(p).view(), f_.view(), result.view(), poisson_rhs.view());
    std::swap(f_, result);
    const Scalars values = gathered(poisson_rhs.download());
    return on_cells([&](Index cell) { return -values[cell]; });
  }
  /// -M G p
  Scalars laplacian(const Scalars& p) {
    divergence(Vectors(p.size()));
    return subtract_gradient(p);
  }
  /// Makes f = Gamma u free of divergence, and returns what M f is left.
  Scalars project(const Vectors& u) {
    const Scalars outflow = divergence(u);
    Array<Real> b = array(on_cells([&](Index cell) { return -outflow[cell]; }));
    Array<Real> q(device_, layout_.cells_and_ghosts);
    EXPECT_TRUE(made_.pressure_solver->solve(b.view(), 1e-12, FirstGuess::zero, q.view()).converged());
    return subtract_gradient(gathered(q.download(0, layout_.cells)));
  }
  /// V Gc p
  Vectors gradient(const Scalars& p) {
    Field<Real> result(device_, layout_.cells, layout_.dimension);
    Array<Real> values = array(p);
    made_.operators->cell_gradient(values.view(), result.view());
    return times_volume(result);
  }
  /// V R(u, f)
  Vectors rate(const Vectors& u) {
    Field<Real> velocity = field(u);
    Field<Real> result(device_, layout_.cells, layout_.dimension);
    made_.momentum->update_viscosity(velocity.view());
    made_.momentum->evaluate({.u = velocity.view(), .flux = f_.view(), .rate_weight = 1, .next = result.view()});
    return times_volume(result);
  }
  /// The force on a boundary without a pressure.
  Vec3 friction_on(Index boundary, const Vectors& u) {
    Field<Real> velocity = field(u);
    made_.momentum->update_viscosity(velocity.view());
    Vec3 force = made_.momentum->force_on(boundary, velocity.view(), array(Scalars(u.size())).view());
    world_.sum(force.component);
    return force;
  }

 private:
  void take(Discretization<Real> made) {
    made_ = std::move(made);
    layout_ = made_.operators->layout();
    f_ = {device_, layout_.fluxes};
    made_.geometry->boundaries().set_time(0);
  }

  template <class T>
  std::vector<T> own(const std::vector<T>& values) const {
    std::vector<T> part;
    for (const Index cell : cells_.own) part.push_back(values[cell]);
    return part;
  }
  Scalars gathered(const Scalars& part) const { return cells_.gathered(part, world_); }
  Array<Real> array(const Scalars& values) const {
    Array<Real> result(device_, layout_.cells_and_ghosts);
    result.upload(own(values));
    return result;
  }
  Field<Real> field(const Vectors& values) const {
    Field<Real> result(device_, layout_.cells_and_ghosts, layout_.dimension);
    upload_vectors(own(values), result);
    return result;
  }
  Vectors times_volume(const Field<Real>& field) const {
    Vectors values(cells_.count());
    for (int axis = 0; axis < layout_.dimension; ++axis) {
      const Scalars component = gathered(field.download(axis, layout_.cells));
      for (Index cell = 0; cell < cells_.count(); ++cell) values[cell][axis] = volume(cell) * component[cell];
    }
    return values;
  }

  Communicator world_ = Communicator::world();
  Device& device_;
  CellTable cells_;
  Discretization<Real> made_;
  Layout layout_;
  Array<Real> f_;
};

inline Real inner(const Rig::Scalars& a, const Rig::Scalars& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}
inline Real inner(const Rig::Vectors& a, const Rig::Vectors& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0, std::plus<>(),
                            [](auto x, auto y) { return dot(x, y); });
}
template <class Values>
Real size_of(const Values& a) {
  return std::sqrt(inner(a, a));
}

/// Of energy and of momentum along x, on a grid that is periodic along x and without viscosity.
inline void expect_conservation_only_with_a_projected_flux(Rig& rig) {
  const Rig::Vectors u = rig.random_vectors(1);
  const Rig::Vectors along_x(u.size(), Vec3{1, 0, 0});
  rig.project(rig.random_vectors(2));
  const Rig::Vectors rate = rig.rate(u);
  EXPECT_LT(std::abs(inner(u, rate)), round_off * size_of(u) * size_of(rate));
  EXPECT_LT(std::abs(inner(along_x, rate)), round_off * size_of(along_x) * size_of(rate));
  rig.divergence(rig.random_vectors(2));
  EXPECT_GT(std::abs(inner(u, rig.rate(u))), 1e-5 * size_of(u) * size_of(rate));
}

inline void expect_a_symmetric_positive_laplacian_that_the_solver_inverts(Rig& rig) {
  const Rig::Scalars p = rig.random_scalars(1);
  const Rig::Scalars q = rig.random_scalars(2);
  const Rig::Scalars Lp = rig.laplacian(p);
  EXPECT_NEAR(inner(q, Lp), inner(p, rig.laplacian(q)), round_off * size_of(q) * size_of(Lp));
  EXPECT_GT(inner(p, Lp), 0);
  const Rig::Vectors u = rig.random_vectors(3);
  EXPECT_LT(size_of(rig.project(u)), 1e-10 * size_of(rig.divergence(u)));
}

}  // namespace eddyline
