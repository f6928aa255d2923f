#include "meshes/unstructured/refine.hpp"

#include <fmt/core.h>

#include <sstream>

#include "core/error.hpp"
#include "meshes/unstructured/assemble.hpp"
#include "meshes/unstructured/geometry.hpp"
#include "meshes/unstructured/polygon.hpp"
#include "meshes/unstructured/topology/shapes.hpp"

namespace eddyline {
namespace {

/// How a shape is split. Each child is written as its corners, and each corner as the parent's corners whose mean it
/// is: "01" is the middle of the edge from 0 to 1.
struct Pattern {
  std::vector<std::string> nodes;  ///< The distinct corners of the children.
  Ragged<int> children;            ///< Into `nodes`.

  Pattern(std::initializer_list<const char*> lines) {
    for (const char* line : lines) {
      std::istringstream words(line);
      for (std::string node; words >> node;) {
        children.values.push_back(static_cast<int>(std::ranges::find(nodes, node) - nodes.begin()));
        if (children.values.back() == std::ssize(nodes)) nodes.push_back(node);
      }
      children.close_list();
    }
  }
};

/// For an edge, a triangle or a quadrilateral.
const Pattern& flat_pattern(std::size_t corners) {
  static const std::array<Pattern, 3> patterns{Pattern{"0 01", "01 1"},
                                               Pattern{"0 01 02", "01 1 12", "02 12 2", "01 12 02"},
                                               Pattern{"0 01 0123 03", "01 1 12 0123", "0123 12 2 23", "03 0123 23 3"}};
  return patterns[corners - 2];
}

const Pattern& pattern_of(CellShape shape) {
  // clang-format off
  static const Pattern tetrahedron{
      "0 01 02 03",  "01 1 12 13",  "02 12 2 23",  "03 13 23 3",
      "01 23 02 03", "01 23 03 13", "01 23 13 12", "01 23 12 02"};
  static const Pattern pyramid{
      "0 01 0123 03 04", "1 12 0123 01 14", "2 23 0123 12 24", "3 03 0123 23 34",
      "04 14 24 34 4",   "04 34 24 14 0123",
      "01 0123 04 14",   "12 0123 14 24",   "23 0123 24 34",   "03 0123 34 04"};
  static const Pattern prism{
      "0 01 02 03 0134 0235", "01 1 12 0134 14 1245", "02 12 2 0235 1245 25", "01 12 02 0134 1245 0235",
      "03 0134 0235 3 34 35", "0134 14 1245 34 4 45", "0235 1245 25 35 45 5", "0134 1245 0235 34 45 35"};
  static const Pattern hexahedron{
      "0 01 0123 03 04 0145 01234567 0347", "01 1 12 0123 0145 15 1256 01234567",
      "03 0123 23 3 0347 01234567 2367 37", "0123 12 2 23 01234567 1256 26 2367",
      "04 0145 01234567 0347 4 45 4567 47", "0145 15 1256 01234567 45 5 56 4567",
      "0347 01234567 2367 37 47 4567 67 7", "01234567 1256 26 2367 4567 56 6 67"};
  // clang-format on
  switch (shape) {
    case CellShape::tetrahedron: return tetrahedron;
    case CellShape::pyramid: return pyramid;
    case CellShape::prism: return prism;
    case CellShape::hexahedron: return hexahedron;
    default: return flat_pattern(corner_count(shape));
  }
}

/// Of two, four or eight points. Its bits do not depend on their order, so all ranks that make a point agree on it.
Vec3 mean_of(const std::vector<Vec3>& points, std::span<const Index> chosen) {
  if (chosen.size() == 2) return 0.5 * (points[chosen[0]] + points[chosen[1]]);
  Vec3 mean{};
  std::vector<Real> values(chosen.size());
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::transform(chosen, values.begin(), [&](Index point) { return points[point][axis]; });
    std::sort(values.begin(), values.end());
    for (std::size_t count = values.size() / 2; count > 0; count /= 2) {
      for (std::size_t k = 0; k < count; ++k) values[k] = 0.5 * (values[2 * k] + values[2 * k + 1]);
    }
    mean[axis] = values[0];
  }
  return mean;
}

/// Adds the mean of a set of old points once, however many cells ask for it.
class Midpoints {
 public:
  explicit Midpoints(std::vector<Vec3>& points) : points_(points), latest_(points.size(), no_index) {}

  Index between(std::span<const Index> ends) {
    if (ends.size() == 1) return ends.front();
    const std::uint64_t key = fingerprint(ends);
    Index& latest = latest_[std::ranges::min(ends)];
    Index link = latest;
    while (link != no_index && links_[link].key != key) link = links_[link].earlier;
    if (link == no_index) {
      links_.push_back({key, latest});
      link = latest = static_cast<Index>(links_.size()) - 1;
      points_.push_back(mean_of(points_, ends));
    }
    return static_cast<Index>(latest_.size()) + link;
  }

 private:
  struct Link {
    std::uint64_t key;
    Index earlier;
  };

  std::vector<Vec3>& points_;
  std::vector<Index> latest_;  ///< For each old point, the head of the chain of sets that it is the smallest of.
  std::vector<Link> links_;    ///< One for each new point.
};

/// Calls `visit(corners)` for each child.
template <class Visit>
void split(const Pattern& pattern, std::span<const Index> corners, Midpoints& midpoints, Visit&& visit) {
  std::array<Index, 27> nodes{};
  std::array<Index, 8> list{};
  for (std::size_t node = 0; node < pattern.nodes.size(); ++node) {
    std::size_t count = 0;
    for (const char digit : pattern.nodes[node]) list[count++] = corners[digit - '0'];
    nodes[node] = midpoints.between({list.data(), count});
  }
  for (Index child = 0; child < pattern.children.size(); ++child) {
    std::size_t count = 0;
    for (const int node : pattern.children[child]) list[count++] = nodes[node];
    visit(std::span<const Index>(list.data(), count));
  }
}

/// The same tetrahedron, turned so that the pattern's inner diagonal, from "01" to "23", is the shortest of the three.
std::array<Index, 4> with_shortest_diagonal(const std::vector<Vec3>& x, std::span<const Index> c) {
  using Corners = std::array<Index, 4>;
  const std::array choices{Corners{c[0], c[1], c[2], c[3]}, Corners{c[0], c[2], c[3], c[1]},
                           Corners{c[0], c[3], c[1], c[2]}};
  return std::ranges::min(choices, {},
                          [&](const Corners& t) { return norm((x[t[0]] - x[t[2]]) + (x[t[1]] - x[t[3]])); });
}

void split_cells(const Mesh& mesh, Midpoints& midpoints, MeshParts& parts) {
  const std::size_t children = mesh.dimension == 2 ? 4 : 8;
  parts.cell_shape.reserve(children * mesh.cell_count());
  parts.cell_points.start.reserve(children * mesh.cell_count() + 1);
  parts.cell_points.values.reserve(children * mesh.cell_points.values.size());
  for (Index cell = 0; cell < mesh.cell_count(); ++cell) {
    const CellShape shape = mesh.cell_shape[cell];
    const auto add = [&](std::span<const Index> child) {
      parts.add_cell(shape == CellShape::pyramid && child.size() == 4 ? CellShape::tetrahedron : shape, child);
    };
    if (shape == CellShape::tetrahedron) {
      split(pattern_of(shape), with_shortest_diagonal(mesh.points, mesh.cell_points[cell]), midpoints, add);
    } else {
      split(pattern_of(shape), mesh.cell_points[cell], midpoints, add);
    }
  }
}

/// Returns the children, as named faces.
Range split_face(const Mesh& mesh, Index face, Midpoints& midpoints, MeshParts& parts) {
  const Index first = parts.named_faces.size();
  split(flat_pattern(mesh.face_points.length(face)), mesh.face_points[face], midpoints,
        [&](std::span<const Index> child) { parts.name_face(mesh.face_boundary[face], child); });
  return {first, parts.named_faces.size()};
}

/// Gives each of `children` the twin among `images` that is nearest to `shift` from it.
void pair_children(Range children, Range images, const Vec3& shift, MeshParts& parts) {
  const auto middle = [&](Index named) { return Polygon{parts.points, parts.named_faces[named]}.mean(); };
  for (Index child = children.begin; child < children.end; ++child) {
    const Vec3 target = middle(child) + shift;
    Index nearest = images.begin;
    for (Index image = images.begin + 1; image < images.end; ++image) {
      if (norm(middle(image) - target) < norm(middle(nearest) - target)) nearest = image;
    }
    parts.twins.push_back({child, nearest});
  }
}

void split_boundaries(const Mesh& mesh, Midpoints& midpoints, MeshParts& parts) {
  for (Index face = 0; face < mesh.face_count(); ++face) {
    const Index twin = mesh.twin[face];
    if (mesh.face_boundary[face] == no_index || twin > face) continue;
    const Range children = split_face(mesh, face, midpoints, parts);
    if (twin == no_index) continue;
    pair_children(children, split_face(mesh, twin, midpoints, parts), mesh.face_centre[twin] - mesh.face_centre[face],
                  parts);
  }
}

}  // namespace

int child_count(CellShape shape) { return pattern_of(shape).children.size(); }

void require_refinable(const Mesh& mesh, Index cell, GlobalIndex number) {
  const CellShape shape = mesh.cell_shape[cell];
  if (corner_count(shape) > 0) return;
  throw InputError({}, fmt::format("{} cannot be refined", cell_text(number, shape, mesh.cell_centre[cell])),
                   "only triangles, quadrilaterals, tetrahedra, pyramids, prisms and hexahedra can; "
                   "make a finer mesh with the program that made this one");
}

void require_room_to_refine(const Mesh& mesh, int times) {
  // n refinements turn a pyramid into 6^n pyramids and 2 (8^n - 6^n) tetrahedra: under 8^n times 8 faces.
  const Real growth = std::pow(mesh.dimension == 2 ? 4.0 : 8.0, times);
  const auto pyramids = std::ranges::count(mesh.cell_shape, CellShape::pyramid);
  if (growth * static_cast<Real>(std::ssize(mesh.cell_faces.values) + 3 * pyramids) >
      std::numeric_limits<Index>::max()) {
    throw InputError(
        {},
        fmt::format("refining would give one rank {:.3g} cells, whose faces are too many for 32-bit numbers",
                    growth * mesh.cell_count()),
        "refine fewer times, or use more ranks");
  }
}

Mesh refine(const Mesh& mesh, std::span<const GlobalIndex> child_numbers) {
  for (Index cell = 0; cell < mesh.cell_count(); ++cell) require_refinable(mesh, cell, cell);
  require_room_to_refine(mesh, 1);
  MeshParts parts = parts_like(mesh);
  parts.cell_numbers.assign(child_numbers.begin(), child_numbers.end());
  parts.points = mesh.points;
  Midpoints midpoints(parts.points);
  split_cells(mesh, midpoints, parts);
  split_boundaries(mesh, midpoints, parts);

  Mesh fine = assemble(std::move(parts));
  fine.flattening = mesh.flattening;
  if (fine.flattening) {
    for (Flattening::Patch& patch : fine.flattening->patches) patch.faces *= 4;
  }
  return fine;
}

}  // namespace eddyline
