#include "meshes/io/cell_order.hpp"

#include "core/parallel/threaded_lists.hpp"
#include "meshes/unstructured/geometry.hpp"
#include "meshes/unstructured/morton_key.hpp"

namespace eddyline {
namespace {

/// The geometry of fewer cells stays in the cache in any order.
constexpr Index least_ordered_cells = 16'384;

/// Whether many cells touch none of the few before them. Nearly all do in a structured mesh, whose order is the best.
bool is_scattered(const Ragged<Index>& cell_points) {
  constexpr Index stride = 61;  // A prime, so that the samples do not all begin a line of cells.
  constexpr Index few = 8;
  Index samples = 0;
  Index jumps = 0;
  for (Offset cell = few; cell < cell_points.size(); cell += stride, ++samples) {
    const auto corners_of = [&](Offset first) { return cell_points.values.begin() + cell_points.start[first]; };
    const auto own_end = corners_of(cell + 1);
    if (std::find_first_of(corners_of(cell), own_end, corners_of(cell - few), corners_of(cell)) == own_end) ++jumps;
  }
  return 3 * jumps > samples;
}

/// The place of each point along the curve.
std::vector<Index> places_on_curve(const std::vector<Vec3>& points) {
  struct Keyed {
    MortonKey key;
    Index point;
  };
  const Bounds bounds = bounds_of(points);
  const auto count = static_cast<Index>(points.size());
  std::vector<Keyed> keyed = tabulate(count, [&](Index point) {
    Coordinates position{};
    for (int axis = 0; axis < 3; ++axis) {
      const Real share = (points[point][axis] - bounds.lower[axis]) / bounds.longest_side();
      position[axis] = share > 0 ? static_cast<Index>(share * ((1 << morton_bits) - 1)) : 0;
    }
    return Keyed{morton_key(position), point};
  });
  parallel_sort(keyed, [](const Keyed& a, const Keyed& b) { return a.key < b.key; });
  std::vector<Index> places(count);
  parallel_for(count, [&](Index place) { places[keyed[place].point] = place; });
  return places;
}

/// By the corner that the curve reaches first.
std::vector<Index> cells_along_curve(const MeshParts& parts) {
  const std::vector<Index> places = places_on_curve(parts.points);
  const std::vector<Index> first_place = tabulate(parts.cell_points.size(), [&](Index cell) {
    Index first = std::numeric_limits<Index>::max();
    for (const Index point : parts.cell_points[cell]) first = std::min(first, places[point]);
    return first;
  });
  const std::vector<Index> cells = tabulate(parts.cell_points.size(), [](Index cell) { return cell; });
  return group_by(cells, static_cast<Index>(places.size()), [&](Index cell) { return first_place[cell]; }).values;
}

void reorder_polyhedra(const std::vector<Index>& order, MeshParts& parts) {
  if (parts.polyhedra.empty()) return;
  const auto is_polyhedron = [&](Index cell) { return parts.cell_shape[cell] == CellShape::polyhedron; };
  const std::vector<Offset> earlier = starts_of(parts.cell_points.size(), is_polyhedron);
  parts.polyhedra = collect<Range>(parts.cell_points.size(), [&](Index cell, std::vector<Range>& found) {
    if (is_polyhedron(order[cell])) found.push_back(parts.polyhedra[earlier[order[cell]]]);
  });
}

void order_along_curve(MeshParts& parts) {
  const Index count = parts.cell_points.size();
  std::vector<Index> order = cells_along_curve(parts);
  reorder_polyhedra(order, parts);

  Ragged<Index> corners{starts_of(count, [&](Index cell) { return parts.cell_points.length(order[cell]); }), {}};
  assign_on_threads(corners.values, corners.start.back());
  parallel_for(count, [&](Index cell) {
    for (Offset at = corners.start[cell]; const Index point : parts.cell_points[order[cell]])
      corners.values[at++] = point;
  });
  parts.cell_points = std::move(corners);
  parts.cell_shape = tabulate(count, [&](Index cell) { return parts.cell_shape[order[cell]]; });
  parts.cell_numbers = tabulate(count, [&](Index cell) -> std::int64_t {
    return parts.cell_numbers.empty() ? order[cell] : parts.cell_numbers[order[cell]];
  });
  parts.file_positions = std::move(order);
}

}  // namespace

Mesh assemble_in_spatial_order(MeshParts parts) {
  if (parts.cell_points.size() >= least_ordered_cells && is_scattered(parts.cell_points)) order_along_curve(parts);
  return assemble(std::move(parts));
}

}  // namespace eddyline
