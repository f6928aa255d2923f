/// How the cells and faces of one leaf are numbered.
#pragma once

#include "core/math/tensor.hpp"
#include "meshes/forest/forest.hpp"

namespace eddyline::blocks {

/// Cells are numbered with x fastest. So are the faces across each axis in turn, which are one more along that axis: a
/// leaf has all its faces to itself.
struct LeafShape {
  int dimension = 3;
  int width = leaf_width;  ///< 8, or 4 or 2 in a multigrid cycle.

  HOST_DEVICE constexpr int sides() const { return 2 * dimension; }
  HOST_DEVICE constexpr int side_cells() const { return dimension == 3 ? width * width : width; }
  HOST_DEVICE constexpr int cells() const { return side_cells() * width; }
  HOST_DEVICE constexpr int faces() const { return dimension * side_cells() * (width + 1); }
  HOST_DEVICE constexpr int stride(int axis) const { return axis == 0 ? 1 : axis == 1 ? width : width * width; }
  HOST_DEVICE constexpr LeafShape coarsened() const { return {dimension, width / 2}; }

  HOST_DEVICE constexpr Coordinates place_of(unsigned cell) const {
    const unsigned n = width;
    return {static_cast<Index>(cell % n), static_cast<Index>(cell / n % n),
            dimension == 3 ? static_cast<Index>(cell / (n * n) % n) : 0};
  }
  HOST_DEVICE constexpr int cell_at(const Coordinates& place) const {
    return place[0] + width * (place[1] + width * place[2]);
  }
  HOST_DEVICE constexpr int face_at(const Coordinates& place, int side) const {
    const int axis = axis_of(side);
    const int along_x = axis == 0 ? width + 1 : width;
    const int along_y = axis == 1 ? width + 1 : width;
    const int lower = axis * side_cells() * (width + 1) + place[0] + along_x * (place[1] + along_y * place[2]);
    return is_upper(side) ? lower + stride(axis) : lower;
  }

  /// The coordinate of the cells that touch a side.
  HOST_DEVICE constexpr int end_at(int side) const { return is_upper(side) ? width - 1 : 0; }
  /// One of those cells, with the lower of the other axes fastest.
  constexpr Coordinates place_on(int side, int number) const {
    const int axis = axis_of(side);
    Coordinates place{};
    place[axis] = end_at(side);
    place[axis == 0 ? 1 : 0] = number % width;
    if (dimension == 3) place[axis == 2 ? 1 : 2] = number / width;
    return place;
  }
};

}  // namespace eddyline::blocks
