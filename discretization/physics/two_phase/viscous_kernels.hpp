/// The viscosity of a mixture, for the operators of diffusion.
///
/// A cell's fluidity is the inverse of its dynamic viscosity. A face takes the mean of the two, so the gas beside a
/// liquid is at most twice as stiff as elsewhere.
#pragma once

#include "discretization/boundaries/boundary_kernels.hpp"
#include "discretization/grids/blocks/block_faces.hpp"
#include "discretization/operators/convection_diffusion.hpp"
#include "discretization/operators/deferred_diffusion.hpp"
#include "discretization/operators/gradient.hpp"
#include "discretization/operators/stability.hpp"
#include "discretization/physics/two_phase/mixture.hpp"

namespace eddyline::blocks {

/// fluidity = 1 / (mu + rho nu_t)
struct Fluidity {
  static constexpr std::string_view name = "fluidity";
  static constexpr Family family = Family::axpy;

  Mixture mixture;
  View<const Real> fraction;
  View<const float> eddy;  ///< Left out without a model.
  View<float> values;

  Cost cost_per_row() const { return {.bytes = sizeof(Real) + (eddy ? 2.0 : 1.0) * sizeof(float), .flops = 7}; }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    const auto a = fraction[row];
    const auto nu_t = eddy ? as<Real>(eddy[row]) : Lanes<Real, Row>(0);
    values.store(row, as<float>(1 / (mixture.viscosity(a) + mixture.density(a) * nu_t + 1e-30)));
  }
};

/// A face's viscosity, of two cells that hold their fluidities. Between levels the ghost is the face's sum less the
/// cell's own fluidity, and behind a closed face that sum can be lost in rounding.
struct HarmonicMean {
  template <class Number>
  HOST_DEVICE static Number of(const Number& own, const Number& other) {
    using std::fmax;
    return 2 / fmax(own + other, 1e-6F * own);
  }
};

/// As in diffusivity.hpp.
struct MixtureDiffusivity {
  Mixture mixture;
  View<const Real> fraction;
  View<const float> fluidity;

  static FaceReads reads() { return {.viscous_coefficient = true}; }
  static double bytes() { return sizeof(Real) + sizeof(float); }

  template <class Row>
  HOST_DEVICE Lanes<float, Row> at(Row row) const {
    return fluidity[row];
  }

  template <class Short, class Face, class Number>
  HOST_DEVICE Number conductance(const Short& own, const Face& face, const Number& /*flux*/) const {
    return as<Real>(HarmonicMean::of(own, fluidity[face.neighbour()])) * face.viscous_coefficient();
  }

  template <class Row, class Rate>
  HOST_DEVICE Rate per_mass(Row row, const Rate& rate) const {
    return (1 / mixture.density(fraction[row])) * rate;
  }
};

/// grad u for the stress. Along an axis it is the mean of the two faces' slopes, weighted by their viscosities, so a
/// liquid takes none from the gas: that slope, times the liquid's viscosity, would feed energy in. Any weights that
/// sum to one leave a rigid rotation without stress. In a film, with gas on both sides, they fade to nothing.
template <int D>
struct MixtureGradient {
  static constexpr std::string_view name = "velocity_gradient";
  static constexpr Family family = Family::spmv;

  BlockFaces<Real, D> faces;
  VectorView<const Real, D> u;
  View<const float> fluidity;
  TensorView<float, D> gradient;

  Cost cost_per_row() const {
    return faces.cost({.gradient_weight = true}, D * sizeof(Real) + (D * D + 1) * sizeof(float), 3.5 * D + 8);
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    using Number = Lanes<Real, Row>;
    const auto own = fluidity[row];
    const auto cell = faces.cell(row);
    Vec<Number, D> excess{};  // Of the weights along each axis over those of a uniform fluid.
    const auto g = gradient_of(
        cell, u, row, VISIT_FACE {
          const Number weight = as<Real>(own * HarmonicMean::of(own, fluidity[face.neighbour()]));
          excess += (weight - 1) * face.area();
          return weight;
        });
    Vec<Lanes<float, Row>, D> scale;
    UNROLL for (int j = 0; j < D; ++j) scale[j] = 2 / as<float>(fmax(2 + excess[j], Number(1)));
    UNROLL for (int i = 0; i < D; ++i) {
      auto slopes = as<float>(g[i]);
      UNROLL for (int j = 0; j < D; ++j) slopes[j] *= scale[j];
      gradient.row(i).store(row, slopes);
    }
  }
};

/// The ghosts of that gradient. A closed boundary keeps only its normal stress, an outflow none, and an inflow all.
template <int D>
struct SetGradientGhosts {
  static constexpr std::string_view name = "gradient_ghosts";
  static constexpr Family family = Family::axpy;

  BoundaryView faces;
  FieldView<float> gradient;

  static Cost cost_per_row() { return {.bytes = 12 + 2.0 * D * D * sizeof(float), .flops = D * D}; }

  HOST_DEVICE void operator()(Index face) const {
    const Throughflow throughflow = faces.throughflow[face];
    UNROLL for (int k = 0; k < D * D; ++k) {
      const bool vanishes = k / D == k % D ? throughflow == Throughflow::free : throughflow != Throughflow::given;
      const float inner = gradient.component(k)[faces.cell[face]];
      gradient.component(k).store(faces.ghost[face], vanishes ? -inner : inner);
    }
  }
};

template <int D>
using MixtureStress = DeferredStress<BlockFaces<Real, D>, HarmonicMean>;
template <int D>
using MixtureDiffusion = ConvectionDiffusion<BlockFaces<Real, D>, MixtureDiffusivity, StageFlux::none>;
template <int D>
using MixtureBounds = StabilityBounds<BlockFaces<Real, D>, MixtureDiffusivity, FluidMotion<Real, D>>;

}  // namespace eddyline::blocks
