#include "meshes/forest/grading.hpp"

#include <algorithm>

namespace eddyline {

Grading::Grading(const Box& box) : dimension_(box.dimension), lower_(box.lower), cells_(box.cells) {
  for (int axis = 0; axis < box.dimension; ++axis) {
    mean_widths_[axis] = (box.upper[axis] - box.lower[axis]) / box.cells[axis];
    if (box.grading[axis] != 1) lines_[axis] = grid_lines(box, axis);
  }
}

Real Grading::place_of(int axis, int level, Real x) const {
  Real place = (x - lower_[axis]) / mean_widths_[axis];
  if (is_graded(axis)) {
    const std::vector<Real>& lines = lines_[axis];
    const auto cell = static_cast<Index>(std::upper_bound(lines.begin() + 1, lines.end() - 1, x) - lines.begin()) - 1;
    place = cell + (x - lines[cell]) / width(axis, 0, cell);
  }
  return std::clamp<Real>(place, 0, cells_[axis]) / coarseness(level);
}

Interval Grading::widths(int axis, int level) const {
  const auto [least, greatest] = std::minmax({width(axis, level, 0), width(axis, level, cells_[axis] / 2 << level)});
  return {least, greatest};
}

}  // namespace eddyline
