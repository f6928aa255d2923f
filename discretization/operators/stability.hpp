/// The Gershgorin bounds of convection, sum |f| / 2V, and of diffusion, 2 sum k / V, which limit an explicit step.
#pragma once

#include "discretization/grids/faces.hpp"
#include "discretization/operators/stage.hpp"

namespace eddyline {

/// A kind of motion has `bound(row, cell, convection)`, the rate that takes the place of convection's.
///
/// In sheared cells a rough velocity also changes the fluxes that carry it, faster than they carry it. So on an
/// irregular mesh the bound is at least sum w |S . (u_N - u_P)| / 2V, with w the cell's own weight in Gamma. A thin
/// cell beside a thick one has little part in the flux between them.
template <class T, int D>
struct FluidMotion {
  static constexpr std::string_view name = "stability_rates";
  VectorView<const T, D> u;  ///< Left out on a regular grid.
  T wave_rate = 0;           ///< Of the fastest waves on an interface.

  bool reads_area() const { return static_cast<bool>(u); }
  double bytes() const { return u ? D * sizeof(T) : 0; }

  template <class Row, class Cell>
  HOST_DEVICE Lanes<T, Row> bound(Row row, const Cell& cell, const Lanes<T, Row>& convection) const {
    if constexpr (requires { cell.faces.biases; }) {
      if (u) {
        const auto own = u[row];
        Lanes<T, Row> roughness = 0;
        cell.for_each_face(
            VISIT_FACE { roughness += (T(0.5) + face.bias()) * fabs(dot(u[face.neighbour()] - own, face.area())); });
        return fmax(convection, T(0.5) * cell.per_volume(roughness));
      }
    }
    return fmax(convection, Lanes<T, Row>(wave_rate));
  }
};

/// Its totals are those of `SpectralRadii`, and then the largest `extreme` of its motion, if that has one.
template <class Faces, class Diffusivity, class Motion, class T = typename Faces::Value>
struct StabilityBounds {
  static constexpr std::string_view name = Motion::name;
  static constexpr Family family = Family::spmv;
  using Result = Totals<2, 4>;
  Faces faces;
  Diffusivity diffusivity;
  Motion motion;
  View<const T> f;
  RateWeights weights;
  FieldView<T> rates;  ///< If it is given, it receives each cell's two weighted bounds.

  Cost cost_per_row() const {
    FaceReads reads = diffusivity.reads();
    reads.area = motion.reads_area();
    ++reads.arrays;
    return faces.cost(reads, diffusivity.bytes() + motion.bytes(), 8);
  }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    find(faces.cell(row), row, totals);
  }

  template <class Cell, class Row, class Sums>
  HOST_DEVICE void find(const Cell& cell, Row row, Sums& totals) const {
    using Number = Lanes<T, Row>;
    const auto own_diffusivity = diffusivity.at(row);
    Number throughflow = 0;
    Number conductance = 0;
    cell.for_each_link(VISIT_FACE {
      throughflow += fabs(face.outward()) * fabs(face.of(f));
      conductance += diffusivity.conductance(own_diffusivity, face, Number(0));
    });
    const Number convection = motion.bound(row, cell, T(0.5) * cell.per_volume(throughflow));
    const Number diffusion = diffusivity.per_mass(row, T(2) * cell.per_volume(conductance));
    totals.raise(0, T(weights.convection) * convection + T(weights.diffusion) * diffusion);
    totals.raise(1, convection);
    totals.raise(2, diffusion);
    totals.add(0, square(convection));
    totals.add_product(1, square(convection), square(convection));
    if constexpr (requires { motion.extreme(row); }) totals.raise(3, as<Real>(motion.extreme(row)));
    if (rates.data == nullptr) return;
    rates.component(0).store(row, T(weights.convection) * convection);
    rates.component(1).store(row, T(weights.diffusion) * diffusion);
  }
};

}  // namespace eddyline
