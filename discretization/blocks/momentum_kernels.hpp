/// Convection and viscosity on leaves. What the subgrid model needs and gives is kept in single precision.
#pragma once

#include "discretization/blocks/coupling_kernels.hpp"
#include "discretization/incompressible/eddy_viscosity.hpp"
#include "discretization/incompressible/stage_update.hpp"

namespace eddyline::blocks {

/// The links of cells to solids. Each has a ghost, as a face on a side of the box does.
struct WallView {
  View<const Index> blocks;  ///< For each leaf, its block of the arrays below or `no_index`. Left out if none has one.
  View<const Index> ghosts;  ///< For a cell without a link, the cell itself.
  View<const Real> rates;    ///< The acceleration is this times u_ghost - u.
  float bytes_per_cell = 0;

  HOST_DEVICE Index block_of(Index leaf) const { return blocks ? blocks[leaf] : no_index; }
  HOST_DEVICE Index ghost_at(Offset at) const { return ghosts[at]; }
  template <int W>
  HOST_INLINE Columns<W> ghost_at(Rows<W> at) const {
    return {ghosts.data + at.first, false, 0};
  }
};

template <int D>
struct ViscosityView {
  Real molecular;
  View<const float> eddy;  ///< Left out without a model.
  CoefficientView<float> weights;
  WallView walls;

  double bytes() const { return (eddy ? sizeof(float) : 0) + weights.bytes_per_cell + walls.bytes_per_cell; }

  /// For each side, weight (nu + nu_t) / distance.
  template <class Row>
  HOST_DEVICE Vec<Lanes<Real, Row>, 2 * D> around(const LeavesView<D>& leaves,
                                                  const LeafCell<D, leaf_width, Row>& cell) const {
    using Number = Lanes<Real, Row>;
    const Number own = eddy ? as<Real>(eddy[cell.row]) : Number(0);
    Vec<Number, 2 * D> speeds;
    UNROLL for (int side = 0; side < 2 * D; ++side) speeds[side] = eddy ? as<Real>(eddy[cell.beside(side)]) : Number(0);
    const auto weight = as<Real>(weights.around(cell));
    UNROLL for (int side = 0; side < 2 * D; ++side) {
      speeds[side] = leaves.inverse_size_of(cell, side) * weight[side] * (molecular + 0.5 * (own + speeds[side]));
    }
    return speeds;
  }
};

/// A solid's part in grad u. Its wall is the face that closes the apertures.
template <int D, class Cell, class Number>
HOST_DEVICE void add_wall_gradient(const LeavesView<D>& leaves, const Cell& cell, const Vec<Number, 2 * D>& open,
                                   const WallView& walls, const VectorView<const Real, D>& u, Tensor<Number, D>& g) {
  if (const Index block = walls.block_of(cell.leaf); block != no_index) {
    Vec<Number, D> half_area;
    UNROLL for (int i = 0; i < D; ++i) half_area[i] =
        (0.5 * leaves.inverse_size_of(cell, 2 * i)) * (open[2 * i] - open[2 * i + 1]);
    g += outer(u[walls.ghost_at(cell.cell_in(block))] - u[cell.row], half_area);
  }
}

/// grad u, and the model's eddy viscosity from it.
template <int D, EddyViscosity Model>
struct VelocityGradient {
  static constexpr std::string_view name = std::is_same_v<Model, Laminar> ? "velocity_gradient" : "eddy_viscosity";
  static constexpr Family family = Family::spmv;
  LeavesView<D> leaves;
  CoefficientView<Real> apertures;
  WallView walls;
  VectorView<const Real, D> u;
  Model model;
  Real width;  ///< Of a cell on level 0.
  TensorView<float, D> gradient;
  View<float> eddy_viscosity;

  Cost cost_per_row() const {
    return {.bytes = D * sizeof(Real) + (D * D + 1) * sizeof(float) + apertures.bytes_per_cell,
            .flops = 6 * D * D + (std::is_same_v<Model, Laminar> ? 0 : 120)};
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    using Number = Lanes<Real, Row>;
    const auto cell = leaves.cell(row);
    const auto open = apertures.around(cell);
    Tensor<Number, D> g;
    UNROLL for (int i = 0; i < D; ++i) g[i] = gradient_at(leaves, cell, open, u.component(i));
    add_wall_gradient(leaves, cell, open, walls, u, g);
    eddy_viscosity.store(row, as<float>(model(g, Number(width * cell.record.coarseness))));
    UNROLL for (int i = 0; i < D; ++i) gradient.row(i).store(row, as<float>(g[i]));
  }
};

/// Of two cells that hold their viscosities.
struct ArithmeticMean {
  template <class Number>
  HOST_DEVICE static Number doubled(const Number& own, const Number& other) {
    return own + other;
  }
};

/// source = sum nu g^T S / V, with nu and g = grad u as means of the face's two cells.
template <int D, class Mean = ArithmeticMean>
struct TransposedStress {
  static constexpr std::string_view name = "viscous_terms";
  static constexpr Family family = Family::spmv;
  LeavesView<D> leaves;
  CoefficientView<Real> apertures;
  TensorView<const float, D> gradient;
  View<const float> viscosity;  ///< As `Mean` takes it.
  VectorView<float, D> source;

  Cost cost_per_row() const {
    return {.bytes = (D * D + D + 1) * sizeof(float) + apertures.bytes_per_cell, .flops = 2 * D * (3 * D + 3)};
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    const auto cell = leaves.cell(row);
    const auto open = apertures.around(cell);
    const auto own_viscosity = viscosity[row];
    const auto own_gradient = gradient[row];
    Vec<Lanes<float, Row>, D> sum{};
    UNROLL for (int side = 0; side < 2 * D; ++side) {
      const auto other = cell.beside(side);
      const auto stress = Mean::doubled(own_viscosity, viscosity[other]) *
                          (own_gradient[axis_of(side)] + gradient.row(axis_of(side))[other]);
      sum += as<float>(0.25 * outward(side) * leaves.inverse_size_of(cell, side) * open[side]) * stress;
    }
    source.store(row, sum);
  }
};

/// A `Stage`, with R as on an unstructured mesh. The body force is weighted by the apertures, as Gc is.
template <int D, StageFlux Flux>
struct Momentum {
  static constexpr std::string_view name = "momentum";
  static constexpr Family family = Family::spmv;
  LeavesView<D> leaves;
  CoefficientView<Real> apertures;
  ViscosityView<D> viscosity;
  VectorView<const float, D> source;  ///< May be left out.
  StageUpdate<D> update;

  Cost cost_per_row() const {
    const Cost vectors = update.cost_per_row();
    const double fluxes = (Flux == StageFlux::leading ? 2 : 1) * faces_per_cell<D> * sizeof(Real);
    return {.bytes = vectors.bytes + fluxes + (source ? D * sizeof(float) : 0) + apertures.bytes_per_cell +
                     viscosity.bytes(),
            .flops = vectors.flops + 2 * D * (3 * D + 10)};
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    using Number = Lanes<Real, Row>;
    const Stage& stage = update.stage;
    const VectorView<const Real, D> u(stage.u);
    const auto cell = leaves.cell(row);
    const auto own = u[row];
    auto excess = cell.faces_of(Flux == StageFlux::following ? View<const Real>(stage.excess) : stage.flux);
    const auto stress = source ? source[row] : Vec<Lanes<float, Row>, D>{};
    const auto known = update.known_at(row);
    const auto viscous = viscosity.around(leaves, cell);
    const auto open = apertures.around(cell);

    auto rate = update.force_at(row);
    UNROLL for (int i = 0; i < D; ++i) rate[i] = 0.5 * (open[2 * i] + open[2 * i + 1]) * rate[i] + as<Real>(stress[i]);
    Number divergence = 0;
    UNROLL for (int side = 0; side < 2 * D; ++side) {
      const auto other = u[cell.beside(side)];
      const Number mean_flux = 0.5 * open[side] * (own[axis_of(side)] + other[axis_of(side)]);
      const Number f = Flux == StageFlux::following ? excess[side] + mean_flux : excess[side];
      const Real inverse_size = leaves.inverse_size_of(cell, side);
      excess[side] = f - mean_flux;
      rate += (inverse_size * (viscous[side] - (0.5 * outward(side)) * f)) * (other - own);
      divergence += (outward(side) * inverse_size) * f;
    }
    rate += ((stage.kappa - 1) * divergence) * own;
    if (const Index block = viscosity.walls.block_of(cell.leaf); block != no_index) {
      rate += viscosity.walls.rates[cell.cell_in(block)] * (u[viscosity.walls.ghost_at(cell.cell_in(block))] - own);
    }
    update.finish(row, known, rate);
    if constexpr (Flux == StageFlux::leading) store_faces(cell, excess, stage.excess);
  }
};

/// The Gershgorin bounds of convection, sum |f| / 2V, and of diffusion, 2 sum conductance / V.
template <int D>
struct StabilityRates {
  static constexpr std::string_view name = "stability_rates";
  static constexpr Family family = Family::spmv;
  using Result = Totals<0, 2>;
  LeavesView<D> leaves;
  ViscosityView<D> viscosity;
  View<const Real> f;
  RateWeights weights;
  FieldView<Real> rates;  ///< May be left out.

  Cost cost_per_row() const { return {.bytes = faces_per_cell<D> * sizeof(Real) + viscosity.bytes(), .flops = 16 * D}; }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    const auto cell = leaves.cell(row);
    const auto flux = cell.faces_of(f);
    const auto viscous = viscosity.around(leaves, cell);
    Lanes<Real, Row> convection = 0;
    Lanes<Real, Row> diffusion = 0;
    UNROLL for (int side = 0; side < 2 * D; ++side) {
      convection += leaves.inverse_size_of(cell, side) * fabs(flux[side]);
      diffusion += leaves.inverse_size_of(cell, side) * viscous[side];
    }
    const Index block = viscosity.walls.block_of(cell.leaf);
    if (block != no_index) diffusion += viscosity.walls.rates[cell.cell_in(block)];
    note_rates(row, 0.5 * convection, 2.0 * diffusion, weights, rates, totals);
  }
};

}  // namespace eddyline::blocks
