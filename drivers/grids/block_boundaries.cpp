#include "drivers/grids/block_boundaries.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/parallel/collective.hpp"
#include "drivers/grids/own_leaf.hpp"

namespace eddyline {
namespace {

using Visit = std::function<void(const OpenFace&)>;

void for_faces_on_side(const BlockGrid& grid, const OwnLeaf& leaf, int side, const Visit& visit) {
  const int axis = axis_of(side);
  const Box& box = grid.forest.box();
  for (int cell = 0; cell < leaf.cell_count(); ++cell) {
    if (!OwnLeaf::is_at_side(cell, side) || leaf.aperture(cell, side) == 0) continue;
    Vec3 centre = leaf.centre(cell);
    centre[axis] = is_upper(side) ? box.upper[axis] : box.lower[axis];
    visit({grid.boundary_at(side, centre), centre, leaf.open_area(cell, side)});
  }
}

void for_faces_on_sides(const BlockGrid& grid, const Visit& visit) {
  for (Index i = 0; i < grid.part.leaf_count(); ++i) {
    for (int side = 0; side < 2 * grid.forest.dimension(); ++side) {
      if (grid.forest.neighbour(grid.part.leaves[i], direction_of(side)).kind != Neighbour::Kind::outside) continue;
      for_faces_on_side(grid, {grid, i}, side, visit);
    }
  }
}

/// A cut cell's wall closes the open parts of its sides.
void for_faces_on_solids(const BlockGrid& grid, const Visit& visit) {
  for (Index i = 0; i < grid.part.leaf_count(); ++i) {
    if (!grid.cuts[i]) continue;
    const OwnLeaf leaf(grid, i);
    const LeafCut& cut = *grid.cuts[i];
    for (int cell = 0; cell < leaf.cell_count(); ++cell) {
      if (cut.solid[cell] == no_index || !leaf.has_fluid(cell)) continue;
      Vec3 area{};
      for (int side = 0; side < 2 * grid.forest.dimension(); ++side) area -= leaf.open_area(cell, side);
      visit({grid.boundary_of_solid(cut.solid[cell]), leaf.centre(cell) + cut.wall_point[cell], area});
    }
  }
}

}  // namespace

bool BlockBoundaries::is_periodic(Index boundary) const {
  return boundary < 2 * dimension() && grid_.forest.box().periodic[axis_of(boundary)];
}

void BlockBoundaries::for_open_faces(const Visit& visit) const {
  for_faces_on_sides(grid_, visit);
  for_faces_on_solids(grid_, visit);
}

bool BlockBoundaries::select(const std::string& name, const Formula& where) {
  bool holds = false;
  collective_try(communicator_, [&] {
    for_faces_on_sides(grid_, [&](const OpenFace& face) { holds = where.holds_at(face.centre) || holds; });
  });
  if (!communicator_.any(holds)) return false;

  const auto boundary = static_cast<Index>(std::ranges::find(names(), name) - names().begin());
  if (boundary == std::ssize(names())) grid_.boundary_names.push_back(name);
  grid_.boundary_at = [boundary, where, before = std::move(grid_.boundary_at)](int side, const Vec3& centre) {
    return where(centre) == 1 ? boundary : before(side, centre);
  };
  return true;
}

void BlockBoundaries::make_periodic(Index boundary, Index partner, Real /*tolerance*/) {
  if (is_periodic(boundary) && partner == opposite(boundary)) return;
  throw InputError({}, fmt::format("'{}' and '{}' cannot be periodic", names()[boundary], names()[partner]),
                   "on blocks only opposite sides of the box can");
}

}  // namespace eddyline
