/// Where the lines of cells along one axis lie in a vector.
#pragma once

#include "core/memory/view.hpp"

namespace eddyline::direct {

/// The first of its three axes runs along the lines, and line `a + across b` is at (a, b) on the others. The vector is
/// made of bricks, or is one lattice.
struct Lines {
  static constexpr int whole = 30;

  Index across = 1;
  Vec<Index, 3> steps{};                    ///< From a cell to the next within a brick.
  Vec<int, 3> shifts{whole, whole, whole};  ///< A brick is 2^shift cells wide.
  Vec<Index, 2> bricks{};                   ///< How many there are along the first two axes.
  View<const Index> starts;                 ///< Of each brick. A lattice has none.

  struct Line {
    View<const Index> starts;
    Index offset;
  };

  HOST_DEVICE Line operator[](Index line) const {
    const Index b = static_cast<unsigned>(line) / across;
    const Index a = line - b * across;
    return {starts.from(bricks[0] * ((a >> shifts[1]) + bricks[1] * (b >> shifts[2]))), within(1, a) + within(2, b)};
  }
  HOST_DEVICE Index position(const Line& line, Index j) const {
    return line.offset + (starts ? line.starts[j >> shifts[0]] + within(0, j) : j * steps[0]);
  }
  HOST_DEVICE Index within(int axis, Index j) const { return (j & ((1 << shifts[axis]) - 1)) * steps[axis]; }

  /// Whether neighbouring lines lie side by side, rather than the cells of each.
  HOST_DEVICE bool are_interleaved() const { return steps[1] == 1; }
};

/// One end of a transform. In a folded tile, a line's even cells come first, and then its odd ones in reverse.
template <class T>
struct Passage {
  View<T> values;
  Lines lines;
  bool is_folded = false;

  HOST_DEVICE Index place_of(Index j, Index length) const {
    return !is_folded ? j : (j & 1) == 0 ? j >> 1 : length - 1 - (j >> 1);
  }
};

}  // namespace eddyline::direct
