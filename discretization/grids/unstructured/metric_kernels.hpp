/// Kernels that put the links of a rank's rows into the slots of its stencil.
#pragma once

#include "discretization/grids/unstructured/face_gradient.hpp"
#include "discretization/grids/unstructured/viscous_links.hpp"

namespace eddyline {

/// The members of `MeshFaces` that every mesh has. Rounding to T keeps the two sides of a face equal or opposite.
template <class T>
struct StoreMetrics {
  static constexpr std::string_view name = "store_metrics";
  static constexpr Family family = Family::spmv;
  LinkView table;
  ViscousSplit split;
  View<const Real> half_bounds;  ///< Left out on a regular mesh, where Gamma is a mean and g is one.
  View<const Index> slots;
  View<T> inverse_volume;
  View<float> widths;
  FieldView<T> S;
  View<T> a;
  View<T> c;

  Cost cost_per_row() const { return table.cost(2 * sizeof(Real) + 5 * sizeof(T), 10); }

  HOST_DEVICE void operator()(Index row) const {
    const Real volume = table.volumes[row];
    inverse_volume.store(row, static_cast<T>(1 / volume));
    widths.store(row, static_cast<float>(table.dimension == 2 ? std::sqrt(volume) : std::cbrt(volume)));
    table.for_each_link(row, [&](Offset entry, const Link& link) {
      const Offset slot = slots[entry];
      store_components(S, slot, link.S);
      a.store(slot, static_cast<T>(table.is_open(link) ? 0 : split.coefficient(row, link)));
      Real g = 1;
      if (half_bounds) g = half_bounds[entry] + (link.is_boundary() ? 0 : half_bounds[table.reverse_of(entry)]);
      c.store(slot, static_cast<T>(table.is_sealed(link) ? 0 : link.a * std::max(1.0, g)));
    });
  }
};

/// Those of an irregular mesh.
template <class T>
struct StoreCorrections {
  static constexpr std::string_view name = "store_corrections";
  static constexpr Family family = Family::spmv;
  MapWeights weights;
  ViscousSplit split;
  View<const Index> slots;
  View<float> biases;
  FieldView<float> skews;
  FieldView<float> remainders;
  FieldView<float> l;
  FieldView<float> reverse_l;
  FieldView<T> l_sum;
  View<float> lopsidedness;

  Cost cost_per_row() const { return weights.table.cost(21 * sizeof(float), 14 * weights.table.links_per_cell); }

  HOST_DEVICE void operator()(Index row) const {
    const LinkView& table = weights.table;
    table.for_each_link(row, [&](Offset entry, const Link& link) {
      if (link.is_boundary()) return;
      const Offset slot = slots[entry];
      biases.store(slot, link.bias);
      store_components(skews, slot, link.skew);
      const Vec3 remainder = split.remainder(link, split.coefficient(row, link));
      store_components(remainders, slot, without_round_off(remainder, dot(link.S, link.S)));
      store_components(l, slot, weights.gradient_weights[entry]);
      store_components(reverse_l, slot, weights.gradient_weights[table.reverse_of(entry)]);
    });
    store_components(l_sum, row, weights.sum_of_gradient_weights(row));
    lopsidedness.store(row, static_cast<float>(lopsidedness_of(row)));
  }

  /// The largest second difference along a uniform flow, 2 sum |f| d / sum |f|, that a field of unit gradient can have
  /// in a cell. It is zero where the neighbours lie in opposite pairs.
  HOST_DEVICE Real lopsidedness_of(Index row) const {
    Real largest = 0;
    weights.table.for_each_link(row, [&](Offset /*entry*/, const Link& along) {
      Vec3 net{};
      Real gross = 0;
      weights.table.for_each_link(row, [&](Offset /*entry*/, const Link& link) {
        const Real flow = std::abs(dot(link.S, along.S));
        net += flow * link.d;
        gross += flow;
      });
      if (gross > 0) largest = std::max(largest, dot(net, net) / square(gross));
    });
    return 2 * std::sqrt(largest);
  }
};

}  // namespace eddyline
