/// Viscosity, momentum and the results of a mixture.
///
/// A cell's fluidity is the inverse of its dynamic viscosity. A face takes the mean of the two, so the gas beside a
/// liquid is at most twice as stiff as elsewhere.
#pragma once

#include "discretization/blocks/momentum_kernels.hpp"
#include "discretization/blocks/two_phase/force_kernels.hpp"

namespace eddyline::blocks {

/// fluidity = 1 / (mu + rho nu_t), in the place of nu_t.
struct Fluidity {
  static constexpr std::string_view name = "fluidity";
  static constexpr Family family = Family::axpy;
  Mixture mixture;
  View<const Real> fraction;
  View<float> values;

  static Cost cost_per_row() { return {.bytes = sizeof(Real) + 2 * sizeof(float), .flops = 7}; }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    const auto a = fraction[row];
    values.store(row, as<float>(1 / (mixture.viscosity(a) + mixture.density(a) * as<Real>(values[row]) + 1e-30)));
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
    UNROLL for (int side = 0; side < 2 * D; ++side) links[side] = weight[side] / (own + links[side]);
    auto rates = as<Real>(links);
    UNROLL for (int side = 0; side < 2 * D; ++side) rates[side] *= 2 * square(leaves.inverse_size_of(cell, side));
    return rates;
  }
};

/// source = sum mu g^T S / V, with g = grad u as the mean of the face's two cells.
template <int D>
struct MixtureTransposedStress {
  static constexpr std::string_view name = "viscous_terms";
  static constexpr Family family = Family::spmv;
  LeavesView<D> leaves;
  CoefficientView<Real> apertures;
  TensorView<const float, D> gradient;
  View<const float> fluidity;
  VectorView<float, D> source;

  Cost cost_per_row() const {
    return {.bytes = (D * D + D + 1) * sizeof(float) + apertures.bytes_per_cell, .flops = 2 * D * (3 * D + 3)};
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    const auto cell = leaves.cell(row);
    const auto open = as<float>(apertures.around(cell));
    const auto own = fluidity[row];
    Vec<Lanes<float, Row>, D> sum{};
    UNROLL for (int side = 0; side < 2 * D; ++side) {
      const auto g = gradient.row(axis_of(side));
      const auto factor = static_cast<float>(outward(side) * leaves.inverse_size_of(cell, side)) * open[side] /
                          (own + fluidity[cell.beside(side)]);
      sum += factor * (g[row] + g[cell.beside(side)]);
    }
    source.store(row, sum);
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

/// momentum = density u, for ghosts too.
template <int D>
struct Weigh {
  static constexpr std::string_view name = "weigh";
  static constexpr Family family = Family::axpy;
  View<const Real> density;
  VectorView<const Real, D> u;
  VectorView<Real, D> momentum;

  static Cost cost_per_row() { return {.bytes = (2 * D + 1) * sizeof(Real), .flops = D}; }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    momentum.store(row, density[row] * u[row]);
  }
};

/// The centres of a row's cells.
template <class Row, int D, class Cell>
HOST_DEVICE Vec<Lanes<Real, Row>, D> centres_of(const Placing<D>& placing, const Cell& cell) {
  const Vec<Real, D> first = placing.centre_of(cell);
  Vec<Lanes<Real, Row>, D> x;
  UNROLL for (int axis = 0; axis < D; ++axis) x[axis] = first[axis];
  if constexpr (Cell::lanes > 1) {
    static_assert(Cell::lanes == 4);
    x[0] += placing.size_of(cell)[0] * Lanes<Real, Row>::of(typename Lanes<Real, Row>::Register{0, 1, 2, 3});
  }
  return x;
}

/// Sums V rho |u|^2 / 2, and then 1, x and u over the liquid and over the gas.
template <int D>
struct PhaseSums {
  static constexpr std::string_view name = "phase_sums";
  static constexpr Family family = Family::dot;
  static constexpr int per_phase = 1 + 2 * D;
  using Result = Totals<1 + 2 * per_phase>;
  Placing<D> placing;
  Mixture mixture;
  View<const Real> fraction;
  VectorView<const Real, D> u;

  static Cost cost_per_row() { return {.bytes = (1 + D) * sizeof(Real), .flops = 12 * D + 10}; }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    using Number = Lanes<Real, Row>;
    const auto cell = placing.leaves.cell(row);
    const Number a = fraction[row];
    const auto velocity = u[row];
    const auto x = centres_of<Row>(placing, cell);
    const Real volume = placing.leaves.volume_of(cell);
    totals.add(0, (0.5 * volume) * mixture.density(a) * dot(velocity, velocity));
    UNROLL for (int phase = 0; phase < 2; ++phase) {
      const Number part = volume * (phase == 0 ? fmax(a, Number(0)) : 1 - fabs(a));
      totals.add(1 + phase * per_phase, part);
      UNROLL for (int i = 0; i < D; ++i) {
        totals.add(2 + phase * per_phase + i, part * x[i]);
        totals.add(2 + phase * per_phase + D + i, part * velocity[i]);
      }
    }
  }
};

/// whole = p + rho g . x
template <int D>
struct WholePressure {
  static constexpr std::string_view name = "whole_pressure";
  static constexpr Family family = Family::axpy;
  Placing<D> placing;
  Gravity<D> gravity;
  View<const Real> density;
  View<const Real> p;
  View<Real> whole;

  static Cost cost_per_row() { return {.bytes = 3 * sizeof(Real), .flops = 4 * D + 3}; }

  HOST_DEVICE void operator()(Index row) const {
    whole.store(row, p[row] + density[row] * gravity.head_at(placing.centre_of(placing.leaves.cell(row))));
  }
};

/// The normal of each mixed cell.
template <int D>
struct InterfaceNormals {
  static constexpr std::string_view name = "interface_normals";
  static constexpr Family family = Family::spmv;
  WideView<D> wide;
  View<const Real> fraction;
  VectorView<Real, D> normal;

  static Cost cost_per_row() { return {.bytes = sizeof(Real)}; }

  HOST_DEVICE void operator()(Index turn) const {
    constexpr LeafShape shape{D};
    const WideLeaf<D> leaf = wide.leaf(static_cast<unsigned>(turn) / shape.cells());
    const Index row = leaf.at(shape.place_of(turn));
    if (is_mixed(fraction[row])) normal.store(row, Neighbourhood<D>(leaf, shape.place_of(turn), fraction).normal());
  }
};

}  // namespace eddyline::blocks
