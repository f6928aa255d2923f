#pragma once

#include <cstdint>

#include "core/device/kernel.hpp"
#include "discretization/grids/blocks/leaves/wide_view.hpp"

namespace eddyline::blocks {

/// A row is a line of a leaf along x. It gets a bit for each cell with both phases, or with liquid beside one of gas.
template <int D>
struct MarkInterface {
  static constexpr std::string_view name = "mark_interface";
  static constexpr Family family = Family::spmv;
  static constexpr Real speck = 1e-3;
  WideView<D> wide;
  View<const Real> fraction;
  View<std::uint8_t> marks;

  static Cost cost_per_row() { return {.bytes = leaf_width * sizeof(Real) + 1}; }

  HOST_DEVICE void operator()(Index turn) const {
    constexpr LeafShape shape{D};
    const WideLeaf<D> leaf = wide.leaf(static_cast<unsigned>(turn) / shape.side_cells());
    const int line = static_cast<unsigned>(turn) % shape.side_cells();
    unsigned bits = 0;
    for (int x = 0; x < leaf_width; ++x) {
      const Coordinates place = shape.place_of(line * leaf_width + x);
      const Real own = fraction[leaf.at(place)];
      bool is_marked = speck < own && own < 1 - speck;
      if (own >= 1 - speck) {
        UNROLL for (int side = 0; side < 2 * D; ++side) is_marked |=
            fabs(fraction[leaf.at(place + direction_of(side))]) <= speck;
      }
      bits |= (is_marked ? 1U : 0U) << x;
    }
    marks.store(leaf.number * shape.side_cells() + line, static_cast<std::uint8_t>(bits));
  }
};

}  // namespace eddyline::blocks
