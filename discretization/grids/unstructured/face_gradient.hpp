/// The factor g in the face gradient, (G p)_f = a max(1, g) (p_N - p_P).
///
/// A cell's velocity u adds w S . u to the flux of each of some faces. With lambda the largest eigenvalue of the cell's
/// sum |w| S S^T / (a V), a face has g = sum |w| lambda over the cells. By the Cauchy-Schwarz inequality that holds the
/// eigenvalues of (M G)^-1 M Gamma Gc to one, so the Rhie-Chow interpolation adds no energy at any step.
#pragma once

#include "core/math/bits.hpp"
#include "core/math/eigenvalues.hpp"
#include "discretization/grids/unstructured/link_table.hpp"

namespace eddyline {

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

/// The entries xx, yy, zz, xy, yz and zx of a symmetric tensor.
using SymmetricEntries = Vec<float, 6>;

/// For each entry, the sum of |w| S S^T / a that N has from the other faces of P. Found in P, it needs no cell's links
/// but its own.
struct SumFarFaces {
  static constexpr std::string_view name = "sum_far_faces";
  static constexpr Family family = Family::spmv;
  MapWeights weights;
  View<SymmetricEntries> sums;  ///< Of zeros.

  Cost cost_per_row() const { return weights.table.cost(9 * sizeof(float), 18 * weights.table.links_per_cell); }

  HOST_DEVICE void operator()(Index cell) const {
    weights.table.for_each_link(cell, [&](Offset far_entry, const Link& far) {
      if (!far.is_skewed()) return;
      const Vec3& S = far.S;
      const Vec3 d = S / far.a;
      const SymmetricEntries moment =
          as<float>(Vec<Real, 6>{d[0] * S[0], d[1] * S[1], d[2] * S[2], d[0] * S[1], d[1] * S[2], d[2] * S[0]});
      weights.table.for_each_link(cell, [&](Offset entry, const Link& /*link*/) {
        sums.data[entry] += kept_if(entry != far_entry, weights.of_cell_beyond(far, entry)) * moment;
      });
    });
  }
};

/// lambda
struct FindMapNorms {
  static constexpr std::string_view name = "map_norms";
  static constexpr Family family = Family::spmv;
  MapWeights weights;
  View<const SymmetricEntries> of_far_faces;
  View<Real> norms;

  Cost cost_per_row() const { return weights.table.cost(12 * sizeof(float), 40); }

  HOST_DEVICE void operator()(Index cell) const {
    const LinkView& table = weights.table;
    const Vec3 gradient_sum = weights.sum_of_gradient_weights(cell);
    Tensor<Real, 3> sum{};
    SymmetricEntries far{};
    table.for_each_link(cell, [&](Offset entry, const Link& link) {
      if (!link.is_boundary()) far += of_far_faces[table.reverse_of(entry)];
      if (link.a == 0) return;
      // An outflow's pressure is given on the face itself.
      const Real a = link.is_boundary() ? 2 * link.a : link.a;
      sum += outer(weights.of_own_cell(entry, gradient_sum) / a * link.S, link.S);
    });
    sum += Tensor<Real, 3>{Vec3{far[0], far[3], far[5]}, Vec3{far[3], far[1], far[4]}, Vec3{far[5], far[4], far[2]}};
    norms.store(cell, largest_eigenvalue(sum) / table.volumes[cell]);
  }
};

/// For each entry, the part of g that comes from its cell and that cell's other neighbours.
struct FindHalfBounds {
  static constexpr std::string_view name = "half_bounds";
  static constexpr Family family = Family::spmv;
  MapWeights weights;
  View<const Real> norms;
  View<Real> halves;

  Cost cost_per_row() const { return weights.table.cost(4 * sizeof(Real), 8 * weights.table.links_per_cell); }

  HOST_DEVICE void operator()(Index cell) const {
    const Vec3 gradient_sum = weights.sum_of_gradient_weights(cell);
    weights.table.for_each_link(cell, [&](Offset entry, const Link& link) {
      Real sum = weights.of_own_cell(entry, gradient_sum) * norms[cell];
      const auto add = [&](Offset beside, const Link& other) {
        if (other.is_boundary()) return;
        sum += kept_if(beside != entry, weights.of_cell_beyond(link, beside)) * norms[other.other];
      };
      if (link.is_skewed()) weights.table.for_each_link(cell, add);
      halves.store(entry, sum);
    });
  }
};

}  // namespace eddyline
