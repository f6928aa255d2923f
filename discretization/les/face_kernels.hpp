/// The kernels of `FaceTerms`, written once for both kinds of grid. Their `Faces` have
///
///     for_each(row, f, visit)   calls visit(other, flux, a) for each face, with the position of the cell behind it,
///                               its outward flux if there is an f, and its viscous coefficient over the cell's volume
///     volume(row), width(row)
///     force_shares(row)         what R weighs each component of the body force by
///     cost(with_fluxes, bytes, flops_per_face)
#pragma once

#include "core/device/kernel.hpp"
#include "discretization/incompressible/eddy_viscosity.hpp"
#include "discretization/incompressible/stage_update.hpp"
#include "discretization/les/face_terms.hpp"

/// The head of a lambda for `for_each`.
#define VISIT_FACE                                                                                               \
  [&]([[maybe_unused]] const auto& other, [[maybe_unused]] const Number& flux, [[maybe_unused]] const Number& a) \
      __attribute__((always_inline))

namespace eddyline {

/// The first half of the dynamic model (Germano and others 1991, Lilly 1992): L : M and M : M. The test filter is the
/// mean of a cell and the mean of its neighbours. With e = width^2 |S|, and r the ratio of the filters' widths:
///
///     L = <u u> - <u> <u>,   M = 2 (<e S> - r^2 width^2 |<S>| <S>)
template <class Faces, int D = Faces::dimension, class T = typename Faces::Stored>
struct GermanoProducts {
  static constexpr std::string_view name = "dynamic_filter";
  static constexpr Family family = Family::spmv;
  Faces faces;
  VectorView<const Real, D> u;
  TensorView<const T, D> gradient;
  View<const T> e;
  VectorView<T, 2> products;

  Cost cost_per_row() const { return faces.cost(false, D * sizeof(Real) + (D * D + 3) * sizeof(T), 8 * D * D); }

  template <class Number, class At>
  HOST_DEVICE Tensor<Number, D> gradient_at(const At& at) const {
    Tensor<Number, D> g;
    UNROLL for (int i = 0; i < D; ++i) g[i] = as<Real>(gradient.row(i)[at]);
    return g;
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    using Number = Lanes<Real, Row>;
    constexpr Real squared_ratio = 1 + 6.0 / D;
    const auto own = u[row];
    Number count = least_divisor;
    Vec<Number, D> du{};
    Tensor<Number, D> duu{};
    Tensor<Number, D> g{};
    Tensor<Number, D> eg{};
    faces.for_each(
        row, {}, VISIT_FACE {
          const Number is_open = a / (a + least_divisor);
          const auto change = u[other] - own;
          const auto their_g = is_open * gradient_at<Number>(other);
          count += is_open;
          du += is_open * change;
          duu += outer(is_open * change, change);
          g += their_g;
          eg += as<Real>(e[other]) * their_g;
        });
    const Number weight = 0.5 / count;
    const auto half_g = 0.5 * gradient_at<Number>(row);
    const auto S = symmetric_part(half_g + weight * g);
    const Number test_e = squared_ratio * square(faces.width(row)) * sqrt(2.0 * contract(S, S));
    const auto M = 2.0 * (symmetric_part(as<Real>(e[row]) * half_g + weight * eg) - test_e * S);
    const auto L = weight * duu - outer(weight * du, weight * du);
    products.store(row, as<T>(Vec<Number, 2>{contract(L, M) - (1.0 / D) * trace(L) * trace(M), contract(M, M)}));
  }
};

/// The second half: e *= c^2 = L : M / M : M, with both summed over the cell and its neighbours, and c from 0 to 0.23.
template <class Faces, class T = typename Faces::Stored>
struct DynamicViscosity {
  static constexpr std::string_view name = "dynamic_viscosity";
  static constexpr Family family = Family::spmv;
  Faces faces;
  VectorView<const T, 2> products;
  View<T> e;

  Cost cost_per_row() const { return faces.cost(false, 4 * sizeof(T), 6); }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    using Number = Lanes<Real, Row>;
    auto sums = as<Real>(products[row]);
    faces.for_each(
        row, {}, VISIT_FACE { sums += (a / (a + least_divisor)) * as<Real>(products[other]); });
    const Number fitted = fmax(sums[0], Number(0)) / (sums[1] + least_divisor);
    e.store(row, as<T>(-fmax(-fitted, Number(-square(0.23))) * as<Real>(e[row])));
  }
};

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

/// The members of `EnergyRates` in turn. A face's dissipation is its conductance times |u_N - u_P|^2, half to each
/// cell.
template <class Faces, int D = Faces::dimension, class T = typename Faces::Stored>
struct SumEnergyRates {
  static constexpr std::string_view name = "energy_budget";
  static constexpr Family family = Family::spmv;
  using Result = Totals<4>;
  Faces faces;
  EnergyFields fields;
  Real viscosity;
  View<const T> eddy;                // These may be left out:
  VectorView<const T, D> source;     ///< Of the stress,
  VectorView<const T, D> molecular;  ///< and the part of that which is not the model's.
  VectorView<const Real, D> force;
  Vec3 uniform_force;

  Cost cost_per_row() const {
    const double vectors = 4 + (force ? 1 : 0) + (fields.buoyancy.data != nullptr ? 1 : 0);
    const double stored = (eddy ? 1 : 0) + (source ? D : 0) + (molecular ? D : 0);
    return faces.cost(false, vectors * D * sizeof(Real) + stored * sizeof(T), 3 * D + 5);
  }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    using Number = Lanes<Real, Row>;
    using Vectors = VectorView<const Real, D>;
    const Vectors u(fields.u);
    const auto own = u[row];
    const auto middle = own + fields.earlier_share * (Vectors(fields.earlier)[row] - own);
    const Number own_eddy = eddy ? as<Real>(eddy[row]) : Number(0);
    Number squares = 0;
    Number subgrid = source ? -dot(own, as<Real>(source[row])) : Number(0);
    faces.for_each(
        row, {}, VISIT_FACE {
          const auto change = u[other] - own;
          const Number term = 0.5 * a * dot(change, change);
          squares += term;
          if (eddy) subgrid += 0.5 * (own_eddy + as<Real>(eddy[other])) * term;
        });
    const Number correction = molecular ? -dot(own, as<Real>(molecular[row])) : Number(0);

    auto push = force ? force[row] : Vec<Number, D>{};
    const auto shares = faces.force_shares(row);
    UNROLL for (int i = 0; i < D; ++i) push[i] = shares[i] * (push[i] + uniform_force[i]);
    if (fields.buoyancy.data != nullptr) push += Vectors(fields.buoyancy)[row];

    const Number volume = faces.volume(row);
    totals.add(0, volume * (viscosity * squares + correction));
    totals.add(1, volume * (subgrid - correction));
    totals.add(2, volume * dot(middle, Vectors(fields.grad_p)[row]));
    totals.add(3, volume * dot(middle, push));
    VectorView<Real, D>(fields.earlier).store(row, own);
  }
};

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

/// For a .cu file.
#define GPU_FACE_KERNELS(Faces)                       \
  GPU_KERNEL(GermanoProducts<Faces>);                 \
  GPU_KERNEL(DynamicViscosity<Faces>);                \
  GPU_KERNEL(FindRoughness<Faces, 1>);                \
  GPU_KERNEL(FindRoughness<Faces, Faces::dimension>); \
  GPU_KERNEL(AddUpwinding<Faces>);                    \
  GPU_KERNEL(SumEnergyRates<Faces>);                  \
  GPU_KERNEL(AdvanceScalar<Faces>);                   \
  GPU_KERNEL(ScalarRates<Faces>)
