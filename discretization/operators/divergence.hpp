/// M, the sum of a cell's outward fluxes, fused with G, the compact gradient on the faces.
#pragma once

#include "discretization/grids/faces.hpp"
#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline {

/// result = f - a G p, or just f without `HasGradient`, and net = factor M result. It sums the members of
/// `FluxBalance`.
template <class Faces, bool HasGradient, class T = typename Faces::Value>
struct Divergence {
  static constexpr std::string_view name = HasGradient ? "face_gradient" : "divergence";
  static constexpr Family family = Family::spmv;
  using Result = Totals<2>;
  Faces faces;
  NormWeights weights;
  View<const T> f;
  T factor;
  View<T> net;  ///< May be left out.
  T a = 0;
  View<const T> p;
  View<T> result;  ///< May be left out.

  Cost cost_per_row() const {
    const double bytes = (HasGradient + (net ? 1 : 0)) * sizeof(T) + weights.bytes();
    return faces.cost({.gradient_coefficient = HasGradient, .arrays = result ? 2 : 1}, bytes, 7);
  }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    using Number = Lanes<T, Row>;
    const Number own = HasGradient ? p[row] : Number(0);
    const auto weight = weights.squared(row, 1);
    const auto cell = faces.cell(row);
    auto fluxes = cell.writer(result);
    Number sum = 0;
    Number gross = 0;
    cell.for_each_face(VISIT_FACE {
      Number flux = face.of(f);
      if constexpr (HasGradient) flux -= (a * face.gradient_coefficient()) * (p[face.neighbour()] - own);
      fluxes.set(face, flux);
      sum += face.outward() * flux;
      gross += fabs(face.outward()) * fabs(flux);
    });
    totals.add(0, as<Real>(cell.integral(sum)) * as<Real>(cell.per_volume(sum)));
    totals.add(1, weight * square(as<Real>(cell.integral(T(0.5) * gross))));
    if (net) net.store(row, factor * cell.integral(sum));
    fluxes.flush();
  }
};

}  // namespace eddyline
