#include "meshes/unstructured/box.hpp"

#include <fmt/core.h>

#include <limits>

#include "core/error.hpp"
#include "core/parallel/threaded_lists.hpp"
#include "meshes/unstructured/topology/shapes.hpp"

namespace eddyline {
namespace {

constexpr std::string_view axis_names = "xyz";

/// The steps from a cell's lowest point to its corners, in VTK's order. A quadrilateral has the first four.
constexpr std::array<Coordinates, 8> corner_steps{
    {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {0, 1, 1}}};

/// The boundary that each edge of a quadrilateral faces. The faces of a hexahedron are in the boundaries' order.
constexpr std::array<int, 4> sides_of_quadrilateral{2, 1, 3, 0};

Index site_count(const Coordinates& counts) { return counts[0] * counts[1] * counts[2]; }

Coordinates moved(Coordinates site, int axis, Index steps) {
  site[axis] += steps;
  return site;
}

void require_few_faces(int dimension, std::span<const Index> cells) {
  Real faces = dimension;
  for (int axis = 0; axis < dimension; ++axis) faces *= cells[axis] + 1.0;
  if (faces > std::numeric_limits<Index>::max()) {
    throw InputError({}, fmt::format("the box would have about {:.2g} faces, too many for 32-bit numbers", faces),
                     "use fewer cells, or more ranks");
  }
}

void make_room(Index lists, int length, Ragged<Index>& ragged) {
  ragged.start = starts_of(lists, [length](Index /*list*/) { return length; });
  assign_on_threads(ragged.values, ragged.start.back());
}

/// Calls `visit(site, number)` for each site, on all threads.
template <class Visit>
void for_each_numbered_site(const Coordinates& counts, const Visit& visit) {
  const auto visit_line = [&](Index line) {
    for (Index i = 0; i < counts[0]; ++i)
      visit(Coordinates{i, line % counts[1], line / counts[1]}, line * counts[0] + i);
  };
  parallel_for(counts[1] * counts[2], visit_line, 1 + 512 / counts[0]);
}

/// Faces are numbered axis by axis, each set as a lattice one longer than that of the cells.
class BoxBuilder {
 public:
  BoxBuilder(const Box& box, const KeptLines& kept) : box_(box) {
    for (int axis = 0; axis < box.dimension; ++axis) {
      points_[axis] = static_cast<Index>(kept[axis].size());
      cells_[axis] = points_[axis] - 1;
      const std::vector<Real> all = grid_lines(box, axis);
      lines_[axis].clear();
      for (const Index line : kept[axis]) lines_[axis].push_back(all[line]);
    }
    require_few_faces(box.dimension, cells_.component);
    for (int axis = 0; axis < box.dimension; ++axis)
      first_face_[axis + 1] = first_face_[axis] + site_count(faces(axis));
    for (std::size_t k = 0; k < corner_steps.size(); ++k) corner_offsets_[k] = number_of_site(corner_steps[k], points_);
  }

  void add_points(Mesh& mesh) const {
    assign_on_threads(mesh.points, site_count(points_));
    for_each_numbered_site(points_, [&](const Coordinates& site, Index point) {
      mesh.points[point] = {lines_[0][site[0]], lines_[1][site[1]], box_.dimension == 2 ? 0 : lines_[2][site[2]]};
    });
  }

  void add_cells(Mesh& mesh) const {
    const CellShape shape = box_.dimension == 2 ? CellShape::quadrilateral : CellShape::hexahedron;
    const Index count = site_count(cells_);
    mesh.cell_shape.assign(count, shape);
    make_room(count, corner_count(shape), mesh.cell_points);
    make_room(count, 2 * box_.dimension, mesh.cell_faces);
    assign_on_threads(mesh.cell_centre, count);
    assign_on_threads(mesh.cell_volume, count);
    for_each_numbered_site(cells_, [&](const Coordinates& site, Index cell) {
      for (int k = 0; k < corner_count(shape); ++k) mesh.cell_points[cell][k] = corner(site, k);
      for (int k = 0; k < 2 * box_.dimension; ++k) {
        const int side = box_.dimension == 2 ? sides_of_quadrilateral[k] : k;
        mesh.cell_faces[cell][k] = face_at(moved(site, side / 2, side % 2), side / 2);
      }
      mesh.cell_centre[cell] = centre(site);
      mesh.cell_volume[cell] = width(site, 0) * width(site, 1) * width(site, 2);
    });
  }

  void add_faces(Mesh& mesh) const {
    const Index count = first_face_[box_.dimension];
    make_room(count, box_.dimension == 2 ? 2 : 4, mesh.face_points);
    for (auto* list : {&mesh.owner, &mesh.neighbour, &mesh.face_boundary, &mesh.twin}) assign_on_threads(*list, count);
    for (auto* list : {&mesh.face_centre, &mesh.face_area}) assign_on_threads(*list, count);
    for (int axis = 0; axis < box_.dimension; ++axis) {
      for (const char* end : {"min", "max"}) mesh.boundary_names.push_back(fmt::format("{}{}", axis_names[axis], end));
      for_each_numbered_site(faces(axis), [&](const Coordinates& site, Index number) {
        set_face(site, axis, first_face_[axis] + number, mesh);
      });
    }
    mesh.boundary_numbers.assign(mesh.boundary_names.size(), 0);
  }

 private:
  Coordinates faces(int axis) const { return moved(cells_, axis, 1); }
  Index face_at(const Coordinates& site, int axis) const {
    return first_face_[axis] + number_of_site(site, faces(axis));
  }
  Index corner(const Coordinates& cell, int k) const { return number_of_site(cell, points_) + corner_offsets_[k]; }
  Real width(const Coordinates& cell, int axis) const {
    return lines_[axis][cell[axis] + 1] - lines_[axis][cell[axis]];
  }

  Vec3 centre(const Coordinates& cell) const {
    const auto middle = [&](int axis) { return lines_[axis][cell[axis]] + width(cell, axis) / 2; };
    return {middle(0), middle(1), middle(2)};
  }

  void set_face(const Coordinates& site, int axis, Index face, Mesh& mesh) const {
    static constexpr LocalFace edges[]{{2, {3, 0}}, {2, {1, 2}}, {2, {0, 1}}, {2, {2, 3}}};
    const Index n = cells_[axis];
    const bool is_first = site[axis] == 0;
    const bool is_inner = !is_first && site[axis] < n;
    const Coordinates owner = moved(site, axis, is_first ? 0 : -1);
    const int side = 2 * axis + (is_first ? 0 : 1);

    const LocalFace& local = box_.dimension == 2 ? edges[side] : local_faces(CellShape::hexahedron)[side];
    for (std::size_t k = 0; k < local.size; ++k) mesh.face_points[face][k] = corner(owner, local.corners[k]);
    mesh.owner[face] = number_of_site(owner, cells_);
    mesh.neighbour[face] = is_inner ? number_of_site(site, cells_) : no_index;
    mesh.face_boundary[face] = is_inner ? no_index : side;
    mesh.twin[face] = is_inner || !box_.periodic[axis] ? no_index : face_at(moved(site, axis, is_first ? n : -n), axis);

    mesh.face_centre[face] = centre(owner);
    mesh.face_centre[face][axis] = lines_[axis][site[axis]];
    mesh.face_area[face][axis] = (is_first ? -1 : 1) * width(owner, (axis + 1) % 3) * width(owner, (axis + 2) % 3);
  }

  Box box_;
  Coordinates cells_{1, 1, 1};  ///< How many there are along each axis.
  Coordinates points_{1, 1, 1};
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

/// Widths follow a Gaussian: w = grading^t, where t is the parabola that is 0 in the end cells and 1 in the middle.
std::vector<Real> grid_lines(const Box& box, int axis) {
  const Index n = box.cells[axis] >> box.halvings;
  const Real end = square(n - 1.0);
  const Real middle = n % 2 == 0 ? 1 : 0;
  std::vector<Real> lines(box.cells[axis] + 1, 0);
  for (Index i = 0; i < box.cells[axis]; ++i) {
    const Real t = n < 3 ? 0 : (end - square(2.0 * (i >> box.halvings) + 1 - n)) / (end - middle);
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
