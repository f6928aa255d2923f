/// What fourth-order differences see of a forest: the four cells in line across a face. A face is wide if all four are
/// whole cells of one size. The others keep their second-order flux, so both sides of a face still agree on it.
#pragma once

#include <cstdint>
#include <vector>

#include "discretization/grids/blocks/leaves/leaf_view.hpp"

namespace eddyline::blocks {

class BlockCells;

/// Of a leaf. For each side, bit k tells whether that face of its cells at the coordinate k is wide.
struct alignas(8) WideFaceMasks {
  std::uint8_t of_side[6];
};
static_assert(leaf_width == 8);

/// Collective.
std::vector<WideFaceMasks> find_wide_faces(const BlockCells& cells);

/// With the face between P and N, the cells are `behind`, P, N and `beyond`.
template <class Number, class Position>
struct WideFace {
  int axis;
  Number weight;  ///< 1/12, or zero if the face is not wide.
  Position behind;
  Position beyond;
};

struct FourthOrder {
  View<const WideFaceMasks> masks;

  /// Calls `visit` with the `WideFace` of a face of a cell, but not of an opening or a link to a wall.
  template <class Face, class Visit>
  HOST_DEVICE void widen(const Face& face, const Visit& visit) const {
    if constexpr (requires { face.side; }) {
      const auto& place = face.cell.place;
      const unsigned mask = masks[place.leaf].of_side[face.side];
      const bool reaches_on = (mask >> place.shape().end_at(face.side) & 1U) != 0;
      using Wide = WideFace<typename Face::Number, decltype(face.neighbour())>;
      visit(Wide{axis_of(face.side),
                 weights<typename Face::Number>(mask >> place.place[axis_of(face.side)], axis_of(face.side)),
                 place.beside(opposite(face.side)), place.second_beside(face.side, reaches_on)});
    }
  }

  /// The lanes of a pack follow each other along x.
  template <class Number>
  HOST_DEVICE static Number weights(unsigned bits, int axis) {
    using T = Scalar<Number>;
    constexpr T twelfth = 1.0 / 12;
    if constexpr (!std::is_same_v<Number, T>) {
      constexpr int lanes = sizeof(Number) / sizeof(T);  // NOLINT(bugprone-sizeof-expression)
      if (constexpr unsigned all = (1U << lanes) - 1; axis == 0 && (bits & all) != all) [[unlikely]] {
        T each[lanes];
        for (int lane = 0; lane < lanes; ++lane) each[lane] = (bits >> lane & 1U) != 0 ? twelfth : 0;
        return Number::load(each);
      }
    }
    return (bits & 1U) != 0 ? twelfth : 0;
  }
};

}  // namespace eddyline::blocks
