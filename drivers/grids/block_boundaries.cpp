#include "drivers/grids/block_boundaries.hpp"

#include <fmt/format.h>

#include <set>

#include "core/log.hpp"
#include "core/parallel/threaded_lists.hpp"
#include "drivers/case/grid_tables.hpp"
#include "drivers/grids/boundary_names.hpp"
#include "drivers/grids/solid_parts.hpp"
#include "meshes/forest/block_nodes.hpp"

namespace eddyline {
namespace {

/// The threads find the faces of some leaves at a time, by `push(leaf, faces)`, and one visits them in order.
template <class Push>
void visit_faces(Index leaves, const Push& push, const std::function<void(const OpenFace&)>& visit) {
  constexpr Index batch = 2048;
  for (Index first = 0; first < leaves; first += batch) {
    const auto push_leaf = [&](Index k, std::vector<OpenFace>& faces) { push(first + k, faces); };
    for (const auto& part : in_parts<std::vector<OpenFace>>(std::min(batch, leaves - first), push_leaf, 16))
      std::ranges::for_each(part, std::cref(visit));
  }
}

}  // namespace

BlockBoundaries::BlockBoundaries(const Case& definition, BlockGrid& grid, const Communicator& communicator)
    : definition_(definition), grid_(grid), communicator_(communicator) {
  SolidParts parts = split_off_parts(definition, grid);
  wholes = std::move(parts.wholes);
  unused_parts = std::move(parts.unused_names);
}

void BlockBoundaries::for_faces_on_sides(const std::function<void(const OpenFace&)>& visit) const {
  const Box& box = grid_.forest.box();
  const auto push = [&](Index i, std::vector<OpenFace>& faces) {
    const OwnLeaf leaf(grid_, i);
    for (int side = 0; side < 2 * dimension(); ++side) {
      if (grid_.forest.leaves_across(grid_.part.leaves[i], side).kind != Neighbour::Kind::outside) continue;
      Coordinates counts = cube_of(leaf_width, dimension());
      counts[axis_of(side)] = 1;
      for_each_site(counts, [&](Coordinates place) {
        place[axis_of(side)] = is_upper(side) ? leaf_width - 1 : 0;
        const int cell = number_of_site(place, cube_of(leaf_width, 3));
        if (leaf.aperture(cell, side) == 0) return;
        Vec3 centre = leaf.centre(cell);
        centre[axis_of(side)] = (is_upper(side) ? box.upper : box.lower)[axis_of(side)];
        faces.push_back({grid_.boundary_at(side, centre), centre, leaf.open_area(cell, side)});
      });
    }
  };
  visit_faces(grid_.part.leaf_count(), push, visit);
}

void BlockBoundaries::for_faces_on_solids(const std::function<void(const OpenFace&)>& visit) const {
  const auto push = [&](Index i, std::vector<OpenFace>& faces) {
    if (!grid_.cuts[i]) return;
    const OwnLeaf leaf(grid_, i);
    const LeafCut& cut = *grid_.cuts[i];
    for (int cell = 0; cell < leaf.cell_count(); ++cell) {
      if (cut.solid[cell] == no_index || !leaf.has_fluid(cell)) continue;
      Vec3 area{};
      for (int side = 0; side < 2 * dimension(); ++side) area -= leaf.open_area(cell, side);
      faces.push_back({grid_.boundary_of_solid(cut.solid[cell]), leaf.centre(cell) + cut.wall_point[cell], area, true});
    }
  };
  visit_faces(grid_.part.leaf_count(), push, visit);
}

bool BlockBoundaries::is_opening(Index boundary) const {
  return std::ranges::any_of(definition_.boundaries, [&](const BoundaryEntry& entry) {
    return matches_pattern(entry.name.text, names()[boundary]) && !entry.partner && !entry.condition.is_closed();
  });
}

bool BlockBoundaries::select(const BoundaryEntry& entry) {
  const Formula& where = *entry.where;
  std::vector<Real> on_sides(names().size());
  std::vector<Real> on_solids(names().size());
  collective_try(communicator_, [&] {
    for_faces_on_sides([&](const OpenFace& face) { on_sides[face.boundary] += where.holds_at(face.centre) ? 1 : 0; });
    for_faces_on_solids([&](const OpenFace& face) { on_solids[face.boundary] += where(face.centre) == 1 ? 1 : 0; });
  });
  communicator_.sum(on_sides);
  communicator_.sum(on_solids);
  const bool meets_sides = std::ranges::max(on_sides) > 0;
  if (find_side(entry.name.text, dimension()) != no_index || (meets_sides && !entry.condition.is_closed()))
    std::ranges::fill(on_solids, 0);
  const bool takes_solids = std::ranges::max(on_solids) > 0;
  if (!meets_sides && !takes_solids) return false;

  std::set<Index> spared;
  std::set<Index> sources;  // With a solid for each of its parts.
  for (Index other = 0; other < std::ssize(names()); ++other) {
    if (takes_solids && entry.condition.is_closed() && is_opening(other) && on_sides[other] > 0) {
      spared.insert(other);
      on_sides[other] = 0;
    }
    if (on_sides[other] + on_solids[other] > 0) sources.insert(wholes.contains(other) ? wholes.at(other) : other);
  }
  if (takes_solids) report_selection(entry, on_sides, on_solids);

  const auto boundary = static_cast<Index>(std::ranges::find(names(), entry.name.text) - names().begin());
  if (boundary == std::ssize(names())) {
    grid_.boundary_names.push_back(entry.name.text);
    const Index wall = *sources.begin() - grid_.boundary_of_solid(0);
    if (sources.size() == 1 && 0 <= wall && wall < std::ssize(grid_.solids)) wholes[boundary] = *sources.begin();
  }
  grid_.boundary_at = [boundary, where, spared, before = std::move(grid_.boundary_at)](int side, const Vec3& centre) {
    const Index present = before(side, centre);
    return where(centre) == 1 && !spared.contains(present) ? boundary : present;
  };
  if (!takes_solids) return true;
  const Index wall = boundary - grid_.boundary_of_solid(0);
  reassign_walls(
      [=](Index present, const Bounds& /*cell*/, const Vec3& point) { return where(point) == 1 ? wall : present; },
      grid_);
  return true;
}

void BlockBoundaries::report_selection(const BoundaryEntry& entry, std::span<const Real> on_sides,
                                       std::span<const Real> on_solids) const {
  std::vector<std::string> counts;
  for (std::size_t other = 0; other < on_sides.size(); ++other) {
    const Real faces = on_sides[other] + on_solids[other];
    if (faces > 0) counts.push_back(fmt::format("{:.0f} faces of '{}'", faces, names()[other]));
  }
  const std::string text = fmt::format("'{}' takes {}", entry.name.text, fmt::join(counts, ", "));
  if (std::ranges::max(on_sides) == 0) return log::info("Boundary {}", text);
  log::warning("{}: {}\n  hint: narrow the condition if it is meant for the solid alone, or for the box alone",
               to_string(entry.where->place()), text);
}

}  // namespace eddyline
