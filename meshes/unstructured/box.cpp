#include "meshes/unstructured/box.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <vector>

#include "core/error.hpp"
#include "meshes/unstructured/topology/shapes.hpp"

namespace eddyline {
namespace {

using Site = std::array<Index, 3>;

constexpr std::string_view axis_names = "xyz";

/// The steps from a cell's lowest point to its corners, in VTK's order. A quadrilateral has the first four.
constexpr std::array<Site, 8> corner_steps{
    {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {0, 1, 1}}};

/// The boundary that each edge of a quadrilateral faces. The faces of a hexahedron are in the boundaries' order.
constexpr std::array<int, 4> sides_of_quadrilateral{2, 1, 3, 0};

/// Sites in rows, numbered with x fastest.
struct Lattice {
  Site size;

  Index count() const { return size[0] * size[1] * size[2]; }
  Index number(const Site& site) const { return site[0] + size[0] * (site[1] + size[1] * site[2]); }

  template <class Visit>
  void for_each(Visit&& visit) const {
    for (Index k = 0; k < size[2]; ++k) {
      for (Index j = 0; j < size[1]; ++j) {
        for (Index i = 0; i < size[0]; ++i) visit(Site{i, j, k});
      }
    }
  }
};

Site moved(Site site, int axis, Index steps) {
  site[axis] += steps;
  return site;
}

void require_few_faces(int dimension, const Site& cells) {
  Real faces = dimension;
  for (int axis = 0; axis < dimension; ++axis) faces *= cells[axis] + 1.0;
  if (faces > std::numeric_limits<Index>::max()) {
    throw InputError({}, fmt::format("the box would have about {:.2g} faces, too many for 32-bit numbers", faces),
                     "use fewer cells, or more ranks");
  }
}

/// Widths follow a Gaussian: w = grading^t, where t is the parabola that is 0 in the end cells and 1 in the middle.
std::vector<Real> grid_lines(const Box& box, int axis) {
  const Index n = box.cells[axis];
  const Real end = square(n - 1.0);
  const Real middle = n % 2 == 0 ? 1 : 0;
  std::vector<Real> lines(n + 1, 0);
  for (Index i = 0; i < n; ++i) {
    const Real t = n < 3 ? 0 : (end - square(2.0 * i + 1 - n)) / (end - middle);
    lines[i + 1] = lines[i] + std::pow(box.grading[axis], t);
  }
  const Real total = lines.back();
  for (Real& line : lines) line = std::lerp(box.lower[axis], box.upper[axis], line / total);
  if (std::ranges::adjacent_find(lines) != lines.end()) {
    throw InputError({},
                     fmt::format("along {}, the box has cells too thin to tell their sides apart", axis_names[axis]),
                     "use a milder grading");
  }
  return lines;
}

void reserve(Index lists, int length, Ragged<Index>& ragged) {
  ragged.start.reserve(lists + std::size_t{1});
  ragged.values.reserve(static_cast<std::size_t>(lists) * length);
}

/// Faces are numbered axis by axis, each set as a lattice one longer than that of the cells.
class BoxBuilder {
 public:
  BoxBuilder(const Box& box, const KeptLines& kept) : box_(box) {
    for (int axis = 0; axis < box.dimension; ++axis) {
      points_.size[axis] = static_cast<Index>(kept[axis].size());
      cells_.size[axis] = points_.size[axis] - 1;
      const std::vector<Real> all = grid_lines(box, axis);
      lines_[axis].clear();
      for (const Index line : kept[axis]) lines_[axis].push_back(all[line]);
    }
    require_few_faces(box.dimension, cells_.size);
    for (int axis = 0; axis < box.dimension; ++axis) first_face_[axis + 1] = first_face_[axis] + faces(axis).count();
    for (std::size_t k = 0; k < corner_steps.size(); ++k) corner_offsets_[k] = points_.number(corner_steps[k]);
  }

  void add_points(Mesh& mesh) const {
    mesh.points.reserve(points_.count());
    points_.for_each([&](const Site& site) {
      mesh.points.push_back({lines_[0][site[0]], lines_[1][site[1]], box_.dimension == 2 ? 0 : lines_[2][site[2]]});
    });
  }

  void add_cells(Mesh& mesh) const {
    const CellShape shape = box_.dimension == 2 ? CellShape::quadrilateral : CellShape::hexahedron;
    mesh.cell_shape.assign(cells_.count(), shape);
    reserve(cells_.count(), corner_count(shape), mesh.cell_points);
    reserve(cells_.count(), 2 * box_.dimension, mesh.cell_faces);
    mesh.cell_centre.reserve(cells_.count());
    mesh.cell_volume.reserve(cells_.count());
    cells_.for_each([&](const Site& site) {
      for (int k = 0; k < corner_count(shape); ++k) mesh.cell_points.values.push_back(corner(site, k));
      mesh.cell_points.close_list();
      for (int k = 0; k < 2 * box_.dimension; ++k) {
        const int side = box_.dimension == 2 ? sides_of_quadrilateral[k] : k;
        mesh.cell_faces.values.push_back(face_at(moved(site, side / 2, side % 2), side / 2));
      }
      mesh.cell_faces.close_list();
      mesh.cell_centre.push_back(centre(site));
      mesh.cell_volume.push_back(width(site, 0) * width(site, 1) * width(site, 2));
    });
  }

  void add_faces(Mesh& mesh) const {
    const Index count = first_face_[box_.dimension];
    reserve(count, box_.dimension == 2 ? 2 : 4, mesh.face_points);
    for (auto* list : {&mesh.owner, &mesh.neighbour, &mesh.face_boundary, &mesh.twin}) list->reserve(count);
    for (auto* list : {&mesh.face_centre, &mesh.face_area}) list->reserve(count);
    for (int axis = 0; axis < box_.dimension; ++axis) {
      for (const char* end : {"min", "max"}) mesh.boundary_names.push_back(fmt::format("{}{}", axis_names[axis], end));
      faces(axis).for_each([&](const Site& site) { add_face(site, axis, mesh); });
    }
    mesh.boundary_numbers.assign(mesh.boundary_names.size(), 0);
  }

 private:
  Lattice faces(int axis) const { return {moved(cells_.size, axis, 1)}; }
  Index face_at(const Site& site, int axis) const { return first_face_[axis] + faces(axis).number(site); }
  Index corner(const Site& cell, int k) const { return points_.number(cell) + corner_offsets_[k]; }
  Real width(const Site& cell, int axis) const { return lines_[axis][cell[axis] + 1] - lines_[axis][cell[axis]]; }

  Vec3 centre(const Site& cell) const {
    const auto middle = [&](int axis) { return lines_[axis][cell[axis]] + width(cell, axis) / 2; };
    return {middle(0), middle(1), middle(2)};
  }

  void add_face(const Site& site, int axis, Mesh& mesh) const {
    static constexpr LocalFace edges[]{{2, {3, 0}}, {2, {1, 2}}, {2, {0, 1}}, {2, {2, 3}}};
    const Index n = cells_.size[axis];
    const bool is_first = site[axis] == 0;
    const bool is_inner = !is_first && site[axis] < n;
    const Site owner = moved(site, axis, is_first ? 0 : -1);
    const int side = 2 * axis + (is_first ? 0 : 1);

    const LocalFace& local = box_.dimension == 2 ? edges[side] : local_faces(CellShape::hexahedron)[side];
    for (std::size_t k = 0; k < local.size; ++k) mesh.face_points.values.push_back(corner(owner, local.corners[k]));
    mesh.face_points.close_list();
    mesh.owner.push_back(cells_.number(owner));
    mesh.neighbour.push_back(is_inner ? cells_.number(site) : no_index);
    mesh.face_boundary.push_back(is_inner ? no_index : side);
    mesh.twin.push_back(is_inner || !box_.periodic[axis] ? no_index
                                                         : face_at(moved(site, axis, is_first ? n : -n), axis));

    mesh.face_centre.push_back(centre(owner));
    mesh.face_centre.back()[axis] = lines_[axis][site[axis]];
    mesh.face_area.emplace_back()[axis] =
        (is_first ? -1 : 1) * width(owner, (axis + 1) % 3) * width(owner, (axis + 2) % 3);
  }

  Box box_;
  Lattice cells_{{1, 1, 1}};
  Lattice points_{{1, 1, 1}};
  std::array<std::vector<Real>, 3> lines_{{{}, {}, {-0.5, 0.5}}};  ///< A rectangle is a slab of depth 1 about z = 0.
  std::array<Index, 4> first_face_{};
  std::array<Index, 8> corner_offsets_{};
};

}  // namespace

void require_sound(const Box& box) {
  if (box.dimension != 2 && box.dimension != 3) throw InputError({}, "a box has two or three dimensions");
  for (int axis = 0; axis < box.dimension; ++axis) {
    const auto require = [&](bool holds, std::string_view need) {
      if (!holds) throw InputError({}, fmt::format("along {}, the box needs {}", axis_names[axis], need));
    };
    const Real length = box.upper[axis] - box.lower[axis];
    require(box.cells[axis] >= 1, "at least one cell");
    require(std::isfinite(length) && length > 0, "'upper' to be above 'lower'");
    require(std::isfinite(box.grading[axis]) && box.grading[axis] > 0, "a positive grading");
    require(box.grading[axis] == 1 || box.cells[axis] >= 3, "at least three cells to be graded");
  }
}

Mesh make_box(const Box& box) {
  require_sound(box);
  require_few_faces(box.dimension, box.cells);
  KeptLines all;
  for (int axis = 0; axis < box.dimension; ++axis) {
    all[axis].resize(box.cells[axis] + 1);
    std::iota(all[axis].begin(), all[axis].end(), 0);
  }
  return make_box(box, all);
}

Mesh make_box(const Box& box, const KeptLines& kept) {
  const BoxBuilder builder(box, kept);
  Mesh mesh;
  mesh.dimension = box.dimension;
  builder.add_points(mesh);
  builder.add_cells(mesh);
  builder.add_faces(mesh);
  return mesh;
}

}  // namespace eddyline
