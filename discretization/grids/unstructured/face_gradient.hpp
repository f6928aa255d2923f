/// The factor g in the face gradient, (G p)_f = a max(1, g) (p_N - p_P).
///
/// A cell's velocity u adds w S . u to the flux of each of some faces. With lambda the largest eigenvalue of the cell's
/// sum |w| S S^T / (a V), a face has g = sum |w| lambda over the cells. By the Cauchy-Schwarz inequality that holds the
/// eigenvalues of (M G)^-1 M Gamma Gc to one, so the Rhie-Chow interpolation adds no energy at any step. If all those
/// faces lie across the axes, each takes the eigenvalue of its own axis, so M G is separable in a graded box.
#pragma once

#include "core/math/bits.hpp"
#include "core/math/eigenvalues.hpp"
#include "discretization/grids/unstructured/link_table.hpp"

namespace eddyline {

HOST_DEVICE int axis_nearest_to(const Vec3& direction) {
  const int in_plane = std::abs(direction[1]) > std::abs(direction[0]) ? 1 : 0;
  return std::abs(direction[2]) > std::abs(direction[in_plane]) ? 2 : in_plane;
}

/// The weights w of Gamma.
struct MapWeights {
  LinkView table;
  View<const Vec<float, 3>> gradient_weights;

  HOST_DEVICE Vec3 sum_of_gradient_weights(Index cell) const {
    Vec3 sum{};
    table.for_each_link(cell, [&](Offset entry, const Link& /*link*/) { sum += as<Real>(gradient_weights[entry]); });
    return sum;
  }

  /// |w| of a cell in a face of its own.
  HOST_DEVICE Real of_own_cell(Offset entry, const Vec3& gradient_sum) const {
    const Link& link = table[entry];
    if (link.is_boundary()) return table.is_open(link) ? 1 : 0;
    const Vec3 in_gradients = as<Real>(gradient_weights[table.reverse_of(entry)]) - gradient_sum;
    return std::abs(0.5 + link.bias + 0.5 * dot(as<Real>(link.skew), in_gradients));
  }

  /// |w| in the face of `link` of the cell beyond another entry of the same cell, which enters through the gradient.
  HOST_DEVICE float of_cell_beyond(const Link& link, Offset entry) const {
    return 0.5F * std::abs(dot(link.skew, gradient_weights[entry]));
  }
};

/// The entries xx, yy, zz, xy, yz and zx of a sum of symmetric tensors, and the sum of their `off_diagonal`.
using SymmetricEntries = Vec<Real, 7>;

/// Of a b^T, where a and b are parallel. It is zero if they lie along an axis.
HOST_DEVICE Real off_diagonal(const Vec3& a, const Vec3& b) {
  return std::abs(a[0] * b[1]) + std::abs(a[1] * b[2]) + std::abs(a[2] * b[0]);
}

/// For each entry, the sum of |w| S S^T / a that N has from the other faces of P. Found in P, it needs no cell's links
/// but its own.
struct SumFarFaces {
  static constexpr std::string_view name = "sum_far_faces";
  static constexpr Family family = Family::spmv;
  MapWeights weights;
  View<SymmetricEntries> sums;  ///< Of zeros.

  Cost cost_per_row() const { return weights.table.cost(9 * sizeof(Real), 18 * weights.table.links_per_cell); }

  HOST_DEVICE void operator()(Index cell) const {
    weights.table.for_each_link(cell, [&](Offset far_entry, const Link& far) {
      if (!far.is_skewed()) return;
      const Vec3& S = far.S;
      const Vec3 d = S / far.a;
      const SymmetricEntries moment = {d[0] * S[0], d[1] * S[1], d[2] * S[2],       d[0] * S[1],
                                       d[1] * S[2], d[2] * S[0], off_diagonal(d, S)};
      weights.table.for_each_link(cell, [&](Offset entry, const Link& /*link*/) {
        sums.data[entry] += kept_if(entry != far_entry, weights.of_cell_beyond(far, entry)) * moment;
      });
    });
  }
};

/// lambda, for the faces across each axis.
struct FindMapNorms {
  static constexpr std::string_view name = "map_norms";
  static constexpr Family family = Family::spmv;
  MapWeights weights;
  View<const SymmetricEntries> of_far_faces;
  View<Vec3> norms;

  Cost cost_per_row() const { return weights.table.cost(12 * sizeof(Real), 40); }

  HOST_DEVICE void operator()(Index cell) const {
    const LinkView& table = weights.table;
    const Vec3 gradient_sum = weights.sum_of_gradient_weights(cell);
    Tensor<Real, 3> sum{};
    SymmetricEntries far{};
    Real obliqueness = 0;
    table.for_each_link(cell, [&](Offset entry, const Link& link) {
      if (!link.is_boundary()) far += of_far_faces[table.reverse_of(entry)];
      if (link.a == 0) return;
      // An outflow's pressure is given on the face itself.
      const Real a = link.is_boundary() ? 2 * link.a : link.a;
      const Vec3 d = weights.of_own_cell(entry, gradient_sum) / a * link.S;
      sum += outer(d, link.S);
      obliqueness += off_diagonal(d, link.S);
    });
    sum += Tensor<Real, 3>{Vec3{far[0], far[3], far[5]}, Vec3{far[3], far[1], far[4]}, Vec3{far[5], far[4], far[2]}};
    const bool is_aligned = obliqueness + far[6] < 1e-7 * trace(sum);
    const Vec3 eigenvalues =
        is_aligned ? Vec3{sum[0][0], sum[1][1], sum[2][2]} : largest_eigenvalue(sum) * Vec3{1, 1, 1};
    norms.store(cell, eigenvalues / table.volumes[cell]);
  }
};

/// For each entry, the part of g that comes from its cell and that cell's other neighbours.
struct FindHalfBounds {
  static constexpr std::string_view name = "half_bounds";
  static constexpr Family family = Family::spmv;
  MapWeights weights;
  View<const Vec3> norms;
  View<Real> halves;

  Cost cost_per_row() const { return weights.table.cost(4 * sizeof(Real), 8 * weights.table.links_per_cell); }

  HOST_DEVICE void operator()(Index cell) const {
    const Vec3 gradient_sum = weights.sum_of_gradient_weights(cell);
    weights.table.for_each_link(cell, [&](Offset entry, const Link& link) {
      const int axis = axis_nearest_to(link.S);
      Real sum = weights.of_own_cell(entry, gradient_sum) * norms.data[cell][axis];
      const auto add = [&](Offset beside, const Link& other) {
        if (other.is_boundary()) return;
        sum += kept_if(beside != entry, weights.of_cell_beyond(link, beside)) * norms.data[other.other][axis];
      };
      if (link.is_skewed()) weights.table.for_each_link(cell, add);
      halves.store(entry, sum);
    });
  }
};

}  // namespace eddyline
