/// Where the cells of a block grid lie along each axis of its box, which may be graded.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "core/math/interval.hpp"
#include "core/math/piecewise_linear.hpp"
#include "meshes/unstructured/box.hpp"

namespace eddyline {

/// Level 0 has the box's `grid_lines`, and each level divides the cells of the one before into equal halves. A place
/// counts the cells of its level from the box's lower side.
class Grading {
 public:
  /// The box is sound.
  explicit Grading(const Box& box);

  bool is_graded(int axis) const { return !lines_[axis].empty(); }
  bool is_graded() const { return is_graded(0) || is_graded(1) || is_graded(2); }
  /// Of level 0. Empty along an axis that is not graded.
  std::span<const Real> lines(int axis) const { return lines_[axis]; }

  Real coordinate(int axis, int level, Real place) const {
    if (!is_graded(axis)) return lower_[axis] + place * mean_width(axis, level);
    return piecewise_linear(lines_[axis].data(), cells_[axis], place * coarseness(level));
  }
  /// The inverse of `coordinate`. Beyond the box it is that of the nearest side.
  Real place_of(int axis, int level, Real x) const;

  /// Along the third axis in 2D, all widths are one.
  Real mean_width(int axis, int level) const { return axis < dimension_ ? mean_widths_[axis] * coarseness(level) : 1; }
  /// A position beyond one side of the box continues from the other.
  Real width(int axis, int level, Index position) const {
    if (!is_graded(axis)) return mean_width(axis, level);
    const Index cell = ((position >> level) + cells_[axis]) % cells_[axis];
    return (lines_[axis][cell + 1] - lines_[axis][cell]) * coarseness(level);
  }
  /// The least and the greatest.
  Interval widths(int axis, int level) const;

 private:
  static Real coarseness(int level) { return std::bit_cast<Real>(std::uint64_t{1023U - level} << 52); }  // 2^-level

  int dimension_;
  Vec3 lower_;
  std::array<Index, 3> cells_;
  Vec3 mean_widths_{1, 1, 1};
  std::array<std::vector<Real>, 3> lines_;
};

}  // namespace eddyline
