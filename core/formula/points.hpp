/// The points at which a kernel evaluates a formula: a list, or lattices, whose coordinates need no memory.
#pragma once

#include <cmath>

#include "core/math/piecewise_linear.hpp"
#include "core/memory/view.hpp"

namespace eddyline {

/// Its point i lies at origin + (first + i + shift) spacing along each axis. So where two lattices of one spacing meet,
/// their points have the same bits.
struct Lattice {
  Vec3 first{};
  Vec3 spacing{};
};

/// What lattices have in common.
struct LatticeFrame {
  Vec<Index, 3> counts{1, 1, 1};  ///< Of the points of each, which are numbered with x fastest.
  Vec3 shift{};
  Vec3 origin{};
  Vec3 upper{};  ///< Round-off takes no point beyond it, where a formula may have no value.
  /// Along a graded axis, all the above count from 0 to `upper`, and these are the coordinates at the whole numbers.
  const Real* lines[3]{};

  HOST_DEVICE Index size() const { return counts[0] * counts[1] * counts[2]; }
  HOST_DEVICE Vec<Index, 3> place_of(Index number) const {
    return {number % counts[0], number / counts[0] % counts[1], number / (counts[0] * counts[1])};
  }
  HOST_DEVICE Index number_of(const Vec<Index, 3>& place) const {
    return place[0] + counts[0] * (place[1] + counts[1] * place[2]);
  }
  HOST_DEVICE Real coordinate(const Lattice& lattice, int axis, Index place) const {
    const Real x = origin[axis] + (lattice.first[axis] + place + shift[axis]) * lattice.spacing[axis];
    return x > upper[axis] ? upper[axis] : x;
  }
};

struct Points {
  Index count = 0;
  FieldView<const Real> listed;  ///< Unless there are lattices. With two components, z is zero.
  View<const Lattice> lattices;
  LatticeFrame frame;

  Range all() const { return {0, count}; }

  /// Of lattices, it must consist of whole ones.
  Points part(Range range) const {
    if (lattices) return {range.size(), {}, lattices.from(range.begin / frame.size()), frame};
    return {range.size(), {listed.data + range.begin, listed.stride, listed.components}};
  }

  /// Lattices only.
  Points shifted(const Vec3& spacings) const {
    Points moved = *this;
    moved.frame.shift += spacings;
    return moved;
  }
  Points with_counts(const Vec<Index, 3>& counts) const {
    Points resized = *this;
    resized.frame.counts = counts;
    resized.count = count / frame.size() * resized.frame.size();
    return resized;
  }

  /// `Lanes` points from `first` on, into x[0], x[1] and x[2].
  template <int Lanes>
  HOST_DEVICE void load(Index first, Real (*x)[Lanes]) const {
    if (!lattices) {
      UNROLL for (int axis = 0; axis < 3; ++axis) {
        for (int i = 0; i < Lanes; ++i) x[axis][i] = axis < listed.components ? listed.component(axis)[first + i] : 0;
      }
      return;
    }
    const Lattice* lattice = lattices.data + first / frame.size();
    Vec<Index, 3> place = frame.place_of(first % frame.size());
    for (int i = 0; i < Lanes;) {  // A line along x at a time.
      const Real y = frame.coordinate(*lattice, 1, place[1]);
      const Real z = frame.coordinate(*lattice, 2, place[2]);
      for (; place[0] < frame.counts[0] && i < Lanes; ++place[0], ++i) {
        x[0][i] = frame.coordinate(*lattice, 0, place[0]);
        x[1][i] = y;
        x[2][i] = z;
      }
      place[0] = 0;
      if (++place[1] < frame.counts[1]) continue;
      place[1] = 0;
      if (++place[2] < frame.counts[2]) continue;
      place[2] = 0;
      ++lattice;
    }
    UNROLL for (int axis = 0; axis < 3; ++axis) {
      for (int i = 0; i < Lanes && frame.lines[axis] != nullptr; ++i)
        x[axis][i] = piecewise_linear(frame.lines[axis], static_cast<Index>(frame.upper[axis]), x[axis][i]);
    }
  }

  HOST_DEVICE Vec3 operator[](Index number) const {
    Real x[3][1]{};
    load(number, x);
    return {x[0][0], x[1][0], x[2][0]};
  }
};

/// The points that the CPU takes at once. The threads' shares begin at multiples of it, so no bit depends on them.
constexpr int point_lanes = 32;

}  // namespace eddyline
