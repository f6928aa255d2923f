#pragma once

#include "discretization/grids/faces.hpp"
#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline {

/// r = b - V mean + M G q. It sums the squares of r, and those of the terms whose round-off is in r.
template <class Faces, class T = typename Faces::Value>
struct PoissonResidual {
  static constexpr std::string_view name = "poisson_residual";
  static constexpr Family family = Family::spmv;
  using Result = Totals<2>;
  Faces faces;
  NormWeights weights;
  View<const T> b;
  T mean;
  View<const T> q;
  View<T> r;

  Cost cost_per_row() const { return faces.cost({.gradient_coefficient = true}, 3 * sizeof(T) + weights.bytes(), 5); }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    using Number = Lanes<T, Row>;
    const Number own = q[row];
    const auto cell = faces.cell(row);
    Number sum = 0;
    Number diagonal = 0;
    cell.for_each_face(VISIT_FACE {
      const Number link = face.outward() * face.gradient_coefficient();
      sum += link * (q[face.neighbour()] - own);
      diagonal += link;
    });
    const Number residual = b[row] - mean * cell.volume() + cell.integral(sum);
    totals.add(0, weights.squared(row, as<Real>(residual)));
    totals.add(1, weights.squared(row, as<Real>(fabs(b[row]) + cell.integral(diagonal) * fabs(own))));
    r.store(row, residual);
  }
};

}  // namespace eddyline
