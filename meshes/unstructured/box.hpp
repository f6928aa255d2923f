/// The built-in mesh: a box of hexahedra, or a rectangle of quadrilaterals.
#pragma once

#include <array>
#include <vector>

#include "meshes/unstructured/mesh.hpp"

namespace eddyline {

/// Whole numbers along the axes. In 2D the third is zero.
using Coordinates = Vec<Index, 3>;

/// Visits the sites from zero up to, but without, `counts`, with x fastest.
template <class Visit>
void for_each_site(const Coordinates& counts, const Visit& visit) {
  for (Index k = 0; k < counts[2]; ++k) {
    for (Index j = 0; j < counts[1]; ++j) {
      for (Index i = 0; i < counts[0]; ++i) visit(Coordinates{i, j, k});
    }
  }
}

constexpr Index number_of_site(const Coordinates& site, const Coordinates& counts) {
  return site[0] + counts[0] * (site[1] + counts[1] * site[2]);
}

/// In 2D the third entry of each member is ignored.
struct Box {
  int dimension = 3;
  Vec3 lower{0, 0, 0};
  Vec3 upper{1, 1, 1};
  std::array<Index, 3> cells{1, 1, 1};
  std::array<bool, 3> periodic{};
  std::array<Real, 3> grading{1, 1, 1};  ///< The width of the middle cell over that of the two at the ends.
  /// The grading is that of a box with fewer cells, each of which was then halved this often.
  int halvings = 0;

  bool is_graded() const { return grading[0] != 1 || grading[1] != 1 || (dimension == 3 && grading[2] != 1); }
  /// Floating, so that it cannot overflow.
  double cell_count() const { return 1.0 * cells[0] * cells[1] * (dimension == 3 ? cells[2] : 1); }
};

/// Throws `InputError` if a member is out of range.
void require_sound(const Box& box);

/// The coordinates of the faces across an axis, in ascending order. Throws `InputError` if two are the same.
std::vector<Real> grid_lines(const Box& box, int axis);

/// The boundaries are xmin, xmax, ymin, ymax, zmin and zmax. Periodic sides keep their names and have twins. Cells and
/// points are numbered with x fastest, and each cell has its faces in the order of its shape.
Mesh make_box(const Box& box);

/// For each axis some of the lines between cells, by number and in ascending order. The two at the ends are among them.
using KeptLines = std::array<std::vector<Index>, 3>;

/// The box with only these of its lines, so that cells merge where some are left out.
Mesh make_box(const Box& box, const KeptLines& kept);

}  // namespace eddyline
