/// Kernels that hand new coefficients down the levels. Their arrays of faces have every leaf, in order.
#pragma once

#include "core/device/kernel.hpp"
#include "discretization/grids/blocks/leaves/leaf_view.hpp"

namespace eddyline::blocks {

/// two_point = factor coefficient. A row is a face.
template <class T>
struct ScaleFaces {
  static constexpr std::string_view name = "scale_faces";
  static constexpr Family family = Family::axpy;
  unsigned faces_per_leaf;
  CoefficientView<Real> factors;
  View<const Real> coefficients;
  View<T> two_point;

  static Cost cost_per_row() { return {.bytes = sizeof(Real) + sizeof(T), .flops = 1}; }

  HOST_DEVICE void operator()(Index face) const {
    const Real coefficient = coefficients[face];
    const Index block = factors.block_of(face / faces_per_leaf);
    const Real factor = block == no_index ? 1 : factors.values[Offset{block} * faces_per_leaf + face % faces_per_leaf];
    two_point.store(face, static_cast<T>(factor * coefficient));
  }
};

/// A row is a coarse cell, whose faces become the means of the fine ones that they cover.
template <class T, int D, int N>
struct CoarsenFaces {
  static constexpr std::string_view name = "coarsen_faces";
  static constexpr Family family = Family::axpy;
  View<const T> fine_faces;
  View<T> coarse_faces;

  static Cost cost_per_row() {
    return {.bytes = D * (1 + 2.0 / N) * ((1 << D) + 1) * sizeof(T), .flops = D << (D - 1)};
  }

  HOST_DEVICE void operator()(Index row) const {
    constexpr LeafShape fine{D, N};
    constexpr LeafShape coarse = fine.coarsened();
    constexpr LeafShape children{D, 2};
    const Offset leaf = static_cast<unsigned>(row) / coarse.cells();
    const Coordinates place = coarse.place_of(row);
    UNROLL for (int side = 0; side < 2 * D; ++side) {
      if (is_upper(side) && place[axis_of(side)] != coarse.end_at(side)) continue;
      T sum = 0;
      UNROLL for (int k = 0; k < 1 << (D - 1); ++k) {
        sum += fine_faces[leaf * fine.faces() + fine.face_at(2 * place + children.place_on(side, k), side)];
      }
      coarse_faces.store(leaf * coarse.faces() + coarse.face_at(place, side), sum / children.side_cells());
    }
  }
};

/// Gives each cell the coefficients of its sides, in which form other ranks can have them.
template <class T>
struct SidesOfCells {
  static constexpr std::string_view name = "sides_of_cells";
  static constexpr Family family = Family::axpy;
  LeafShape shape;
  View<const T> faces;
  FieldView<Real> sides;

  Cost cost_per_row() const { return {.bytes = 1.0 * shape.dimension * sizeof(T) + shape.sides() * sizeof(Real)}; }

  HOST_DEVICE void operator()(Index row) const {
    const Offset first = Offset{row / shape.cells()} * shape.faces();
    const Coordinates place = shape.place_of(row);
    for (int side = 0; side < shape.sides(); ++side)
      sides.component(side).store(row, faces[first + shape.face_at(place, side)]);
  }
};

/// What the coefficient on one side of a cell adds to an entry of a matrix.
struct MatrixTerm {
  Real factor;
  Index cell;
  int side;
};

/// A row is an entry.
struct SumTerms {
  static constexpr std::string_view name = "sum_terms";
  static constexpr Family family = Family::spmv;
  View<const Offset> start;
  View<const MatrixTerm> terms;
  float terms_per_entry;
  FieldView<const Real> sides;
  View<Real> values;

  Cost cost_per_row() const {
    return {.bytes = sizeof(Offset) + sizeof(Real) + terms_per_entry * (sizeof(MatrixTerm) + sizeof(Real) / 2.0),
            .flops = 2.0 * terms_per_entry};
  }

  HOST_DEVICE void operator()(Index entry) const {
    Real sum = 0;
    for (Offset k = start[entry]; k < start[entry + 1]; ++k)
      sum += terms[k].factor * sides.component(terms[k].side)[terms[k].cell];
    values.store(entry, sum);
  }
};

}  // namespace eddyline::blocks
