/// The viscosity of a mixture.
///
/// A cell's fluidity is the inverse of its dynamic viscosity. A face takes the mean of the two, so the gas beside a
/// liquid is at most twice as stiff as elsewhere.
#pragma once

#include "discretization/blocks/momentum_kernels.hpp"
#include "discretization/blocks/two_phase/mixture.hpp"

namespace eddyline::blocks {

/// fluidity = 1 / (mu + rho nu_t)
struct Fluidity {
  static constexpr std::string_view name = "fluidity";
  static constexpr Family family = Family::axpy;
  Mixture mixture;
  View<const Real> fraction;
  View<const float> eddy;  ///< Left out without a model. It may be `values`.
  View<float> values;

  Cost cost_per_row() const { return {.bytes = sizeof(Real) + (eddy ? 2.0 : 1.0) * sizeof(float), .flops = 7}; }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    const auto a = fraction[row];
    const auto nu_t = eddy ? as<Real>(eddy[row]) : Lanes<Real, Row>(0);
    values.store(row, as<float>(1 / (mixture.viscosity(a) + mixture.density(a) * nu_t + 1e-30)));
  }
};

/// Half of a face's viscosity. Between levels the ghost is the face's sum less the cell's own fluidity, and behind a
/// closed face that sum can be lost in rounding.
template <class Number>
HOST_DEVICE Number half_viscosity(const Number& own, const Number& other) {
  using std::fmax;
  return 1 / fmax(own + other, 1e-6F * own);
}

/// Of two cells that hold their fluidities.
struct HarmonicMean {
  template <class Number>
  HOST_DEVICE static Number doubled(const Number& own, const Number& other) {
    return 4 * half_viscosity(own, other);
  }
};

template <int D>
struct MixtureViscosity {
  LeavesView<D> leaves;
  Mixture mixture;
  View<const Real> fraction;
  View<const float> fluidity;
  CoefficientView<float> weights;
  WallView walls;  ///< For a viscosity of one.

  double bytes() const { return sizeof(Real) + sizeof(float) + weights.bytes_per_cell + walls.bytes_per_cell; }

  /// For each side, weight mu / distance^2.
  template <class Cell>
  HOST_DEVICE auto around(const Cell& cell) const {
    const auto own = fluidity[cell.row];
    auto links = cell.around(fluidity);
    const auto weight = weights.around(cell);
    UNROLL for (int side = 0; side < 2 * D; ++side) links[side] = weight[side] * half_viscosity(own, links[side]);
    auto rates = as<Real>(links);
    UNROLL for (int side = 0; side < 2 * D; ++side) rates[side] *= 2 * square(leaves.inverse_size_of(cell, side));
    return rates;
  }
};

/// grad u for the stress. Along an axis it is the mean of the two faces' slopes, weighted by their viscosities, so a
/// liquid takes none from the gas: that slope, times the liquid's viscosity, would feed energy in. Any weights that
/// sum to one leave a rigid rotation without stress. In a film, with gas on both sides, they fade to nothing.
template <int D>
struct MixtureGradient {
  static constexpr std::string_view name = "velocity_gradient";
  static constexpr Family family = Family::spmv;
  LeavesView<D> leaves;
  CoefficientView<Real> apertures;
  WallView walls;
  VectorView<const Real, D> u;
  View<const float> fluidity;
  TensorView<float, D> gradient;

  Cost cost_per_row() const {
    return {.bytes = D * sizeof(Real) + (D * D + 1) * sizeof(float) + apertures.bytes_per_cell,
            .flops = 7 * D * D + 16 * D};
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    using Number = Lanes<Real, Row>;
    using Short = Lanes<float, Row>;
    const auto cell = leaves.cell(row);
    const Short own = fluidity[row];
    const auto others = cell.around(fluidity);
    const auto open = apertures.around(cell);
    Vec<Number, 2 * D> weights;  // A face's viscosity over the cell's, times its aperture. A solid's wall has one.
    UNROLL for (int side = 0; side < 2 * D; ++side) weights[side] =
        open[side] * as<Real>(2 * own * half_viscosity(own, others[side]));

    Tensor<Number, D> g;
    UNROLL for (int i = 0; i < D; ++i) g[i] = gradient_at(leaves, cell, weights, u.component(i));
    add_wall_gradient(leaves, cell, open, walls, u, g);
    Vec<Short, D> scale;
    UNROLL for (int j = 0; j < D; ++j) {
      const Number sum = 2 + (weights[2 * j] - open[2 * j]) + (weights[2 * j + 1] - open[2 * j + 1]);
      scale[j] = 2 / as<float>(fmax(sum, Number(1)));
    }
    UNROLL for (int i = 0; i < D; ++i) {
      auto slopes = as<float>(g[i]);
      UNROLL for (int j = 0; j < D; ++j) slopes[j] *= scale[j];
      gradient.row(i).store(row, slopes);
    }
  }
};

/// A `Stage` whose R is the viscous acceleration alone.
template <int D>
struct Diffusion {
  static constexpr std::string_view name = "diffusion";
  static constexpr Family family = Family::spmv;
  MixtureViscosity<D> viscosity;
  VectorView<const float, D> source;
  StageUpdate<D> update;

  Cost cost_per_row() const {
    return {.bytes = update.cost_per_row().bytes + D * sizeof(float) + viscosity.bytes(), .flops = 2 * D * (3 * D + 6)};
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    const VectorView<const Real, D> u(update.stage.u);
    const auto cell = viscosity.leaves.cell(row);
    const auto own = u[row];
    const auto known = update.known_at(row);
    const auto density = viscosity.mixture.density(viscosity.fraction[row]);
    auto force = as<Real>(source[row]);
    const auto links = viscosity.around(cell);
    UNROLL for (int side = 0; side < 2 * D; ++side) force += links[side] * (u[cell.beside(side)] - own);
    if (const Index block = viscosity.walls.block_of(cell.leaf); block != no_index) {
      const auto at = cell.cell_in(block);
      force +=
          (viscosity.walls.rates[at] / as<Real>(viscosity.fluidity[row])) * (u[viscosity.walls.ghost_at(at)] - own);
    }
    update.finish(row, known, (1 / density) * force);
  }
};

/// As `StabilityRates`, with the largest rate of diffusion as well. Convection's is at least that of waves.
template <int D>
struct MixtureRates {
  static constexpr std::string_view name = "stability_rates";
  static constexpr Family family = Family::spmv;
  using Result = Totals<0, 3>;
  MixtureViscosity<D> viscosity;
  View<const Real> f;
  Real wave_rate;
  RateWeights weights;
  FieldView<Real> rates;  ///< May be left out.

  Cost cost_per_row() const { return {.bytes = faces_per_cell<D> * sizeof(Real) + viscosity.bytes(), .flops = 16 * D}; }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    using Number = Lanes<Real, Row>;
    const auto cell = viscosity.leaves.cell(row);
    const auto flux = cell.faces_of(f);
    const Number density = viscosity.mixture.density(viscosity.fraction[row]);
    const auto links = viscosity.around(cell);
    Number convection = 0;
    Number diffusion = 0;
    UNROLL for (int side = 0; side < 2 * D; ++side) {
      convection += viscosity.leaves.inverse_size_of(cell, side) * fabs(flux[side]);
      diffusion += links[side];
    }
    if (const Index block = viscosity.walls.block_of(cell.leaf); block != no_index) {
      diffusion += viscosity.walls.rates[cell.cell_in(block)] / as<Real>(viscosity.fluidity[row]);
    }
    diffusion *= 2 / density;
    totals.raise(2, diffusion);
    note_rates(row, fmax(0.5 * convection, Number(wave_rate)), diffusion, weights, rates, totals);
  }
};

}  // namespace eddyline::blocks
