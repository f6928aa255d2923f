/// The faces of an unstructured mesh, as faces.hpp describes them. A flux is the volume that leaves through a slot.
#pragma once

#include "discretization/grids/faces.hpp"
#include "kernels/matrices/sell_view.hpp"

namespace eddyline {

class MeshGeometry;

/// The members of `Link` for each slot. A regular mesh has none of the corrections.
template <class T, int D>
struct MeshFaces {
  using Geometry = MeshGeometry;
  using Value = T;
  using Frozen = T;  ///< The precision of the terms that stay fixed through a step.
  static constexpr int dimension = D;
  static constexpr int lanes = 32 / sizeof(T);
  static constexpr bool is_structured = false;

  PatternView pattern;
  /// For each slice, how far before its own slots it finds the same geometry, which is then in the cache: see
  /// repeated_slices.hpp. That is zero for most slices of an irregular mesh.
  View<const Index> repeats;
  float share_read;  ///< Of the slices: those that repeat no other.
  View<const T> inverse_volume;
  View<const float> widths;
  VectorView<const T, D> S;
  View<const T> c;
  View<const T> a;
  VectorView<const float, D> l;
  VectorView<const T, D> d;
  View<const float> biases;
  VectorView<const float, D> skews;
  VectorView<const float, D> remainders;  ///< S - a d
  VectorView<const float, D> reverse_l;   ///< The weight of P in the gradient of N.
  VectorView<const T, D> l_sum;
  View<const float> lopsidedness;     ///< Of the cells: see `StoreCorrections`.
  View<const float> stress_limiters;  ///< Of the cells: see `FitViscousGradients`.

  HOST_DEVICE bool is_irregular() const { return static_cast<bool>(biases); }
  HOST_DEVICE static constexpr bool is_graded() { return false; }  // A graded mesh counts as irregular.

  /// For a kernel that moves `bytes` of each cell besides.
  Cost cost(const FaceReads& reads, double bytes, double flops_per_face) const {
    const int plain = D * reads.area + reads.gradient_coefficient + reads.viscous_coefficient;
    const int corrections = is_irregular() ? (D + 1) * reads.skewness + D * reads.non_orthogonality : 0;
    const double geometry = plain * sizeof(T) + (D * reads.gradient_weight + corrections) * sizeof(float);
    const double per_face = share_read * geometry + (D * reads.offset + reads.arrays) * sizeof(T);
    return {.bytes = pattern.bytes(per_face) + sizeof(T) + bytes, .flops = pattern.entries_per_row * flops_per_face};
  }

  template <class Row>
  struct Face {
    const MeshFaces& faces;
    Slot<Row> slot;
    Index repeat = 0;

    HOST_DEVICE auto geometry() const {
      if constexpr (std::is_integral_v<Row>) {
        return slot.at - repeat;
      } else {
        return Row{slot.at.first - repeat};
      }
    }

    HOST_DEVICE auto neighbour() const { return slot.column; }
    HOST_DEVICE Lanes<T, Row> of(View<const T> f) const { return f[slot.at]; }
    HOST_DEVICE static T outward() { return 1; }
    HOST_DEVICE auto area() const { return faces.S[geometry()]; }
    HOST_DEVICE auto gradient_coefficient() const { return faces.c[geometry()]; }
    HOST_DEVICE auto viscous_coefficient() const { return faces.a[geometry()]; }
    HOST_DEVICE auto gradient_weight() const { return as<T>(faces.l[geometry()]); }
    HOST_DEVICE auto reverse_gradient_weight() const { return as<T>(faces.reverse_l[geometry()]); }
    HOST_DEVICE auto offset() const { return faces.d[slot.at]; }
    HOST_DEVICE auto bias() const { return as<T>(faces.biases[geometry()]); }
    HOST_DEVICE auto skew() const { return as<T>(faces.skews[geometry()]); }
    HOST_DEVICE auto non_orthogonal() const { return as<T>(faces.remainders[geometry()]); }
  };

  struct Writer {
    View<T> f;  ///< May be left out.

    template <class Row>
    HOST_DEVICE void set(const Face<Row>& face, const Lanes<T, Row>& value) const {
      if (f) f.store(face.slot.at, value);
    }

    HOST_DEVICE void flush() const {}
  };

  template <class Row>
  struct Cell {
    using Number = Lanes<T, Row>;
    const MeshFaces& faces;
    Row row;
    Number inverse_volume;
    Index repeat;

    template <class Visit>
    HOST_DEVICE void for_each_face(const Visit& visit) const {
      for (const auto slot : faces.pattern.slots_of(row)) visit(Face<Row>{faces, slot, repeat});
    }

    template <class Visit>
    HOST_DEVICE void for_each_link(const Visit& visit) const {
      for_each_face(visit);
    }

    template <class Sum>
    HOST_DEVICE Sum per_volume(const Sum& sum) const {
      return inverse_volume * sum;
    }

    HOST_DEVICE static Number integral(const Number& sum) { return sum; }
    HOST_DEVICE Number volume() const { return T(1) / inverse_volume; }
    HOST_DEVICE Number width() const { return as<T>(faces.widths[row]); }
    HOST_DEVICE static Vec<T, 3> force_shares() { return {1, 1, 1}; }
    HOST_DEVICE static Writer writer(View<T> f) { return {f}; }
  };

  template <class Row>
  HOST_DEVICE Cell<Row> cell(Row row) const {
    return {*this, row, inverse_volume[row], repeats[pattern.slice_of(row)]};
  }
};

}  // namespace eddyline
