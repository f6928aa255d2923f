#include "drivers/grids/boundary_entries.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/log.hpp"
#include "core/parallel/collective.hpp"
#include "discretization/input/placing.hpp"
#include "drivers/grids/boundary_names.hpp"

namespace eddyline {
namespace {

/// The open faces of one boundary, on all ranks. A solid's include those of its parts.
struct Tally {
  Offset faces = 0;
  Vec3 first_centre{};  ///< By x, then y, then z.
};

std::vector<Tally> tally_open_faces(const GridBoundaries& boundaries, const Communicator& communicator) {
  const auto add = [](const Tally& part, Tally& whole) {
    if (part.faces == 0) return;
    if (whole.faces == 0 ||
        std::ranges::lexicographical_compare(part.first_centre.component, whole.first_centre.component)) {
      whole.first_centre = part.first_centre;
    }
    whole.faces += part.faces;
  };
  std::vector<Tally> own(boundaries.names().size());
  boundaries.for_open_faces([&](const OpenFace& face) { add({1, face.centre}, own[face.boundary]); });
  std::vector<Tally> tallies(own.size());
  const Ragged<Tally> parts = communicator.all_gather_lists(own);
  for (std::size_t i = 0; i < parts.values.size(); ++i) add(parts.values[i], tallies[i % tallies.size()]);
  for (const auto& [part, whole] : boundaries.wholes) add(tallies[part], tallies[whole]);
  return tallies;
}

Index find_side_of_pair(const GridBoundaries& boundaries, const Name& name) {
  if (const Index boundary = find_boundary(boundaries, name); boundary != no_index) return boundary;
  find_members(boundaries, name);  // Refuses a misspelt name.
  throw InputError(name.place, fmt::format("'{}' is a group or a pattern, so it cannot be periodic", name.text),
                   "name the two boundaries of each pair");
}

/// The boundaries of a group or a pattern that have open faces. There must be some.
std::vector<Index> find_open_members(const GridBoundaries& boundaries, const std::vector<Tally>& open,
                                     const Name& name) {
  std::vector<Index> members = find_members(boundaries, name);
  std::erase_if(members, [&](Index boundary) { return open[boundary].faces == 0; });
  if (!members.empty()) return members;
  throw InputError(name.place,
                   fmt::format("'{}' covers only boundaries that are periodic or have no faces", name.text));
}

/// Returns, for each boundary, whether it has had open faces at some point.
std::vector<bool> select_faces(const std::vector<BoundaryEntry>& entries, const Communicator& communicator,
                               GridBoundaries& boundaries) {
  std::vector<bool> had_faces;
  for (const Tally& tally : tally_open_faces(boundaries, communicator)) had_faces.push_back(tally.faces > 0);
  for (const BoundaryEntry& entry : entries) {
    if (!entry.where || boundaries.select(entry)) continue;
    throw InputError(entry.where->place(),
                     fmt::format("{} holds at the centre of no boundary face", entry.where->quoted()),
                     "leave room for round-off, as in \"abs(x - 1) < 1e-6\"");
  }
  had_faces.resize(boundaries.names().size(), true);
  return had_faces;
}

/// For each boundary its own entry, or null.
std::vector<const BoundaryEntry*> match_entries(const std::vector<BoundaryEntry>& entries,
                                                const GridBoundaries& boundaries) {
  std::vector<const BoundaryEntry*> entry_of(boundaries.names().size(), nullptr);
  for (const BoundaryEntry& entry : entries) {
    if (entry.is_default() || boundaries.is_flattened_away(entry.name.text)) continue;
    const Index boundary =
        entry.partner ? find_side_of_pair(boundaries, entry.name) : find_boundary(boundaries, entry.name);
    if (boundary == no_index) continue;
    const BoundaryEntry*& slot = entry_of[boundary];
    if (slot != nullptr) {
      throw InputError(entry.name.place,
                       fmt::format("'{}' and '{}' are the same boundary", slot->name.text, entry.name.text));
    }
    slot = &entry;
  }
  return entry_of;
}

void join_periodic_pairs(const std::vector<const BoundaryEntry*>& entry_of, GridBoundaries& boundaries) {
  for (Index boundary = 0; boundary < std::ssize(entry_of); ++boundary) {
    const BoundaryEntry* entry = entry_of[boundary];
    if (entry == nullptr || !entry->partner) continue;
    const Index partner = find_side_of_pair(boundaries, *entry->partner);
    if (partner == boundary) throw InputError(entry->partner->place, "a boundary cannot be its own partner");
    with_place(entry->partner->place, [&] { boundaries.make_periodic(boundary, partner, entry->tolerance); });
  }
}

/// A boundary that never had faces, such as a side that a solid covers, may keep its table.
void refuse_unused_condition(const Name& name, bool is_periodic, bool had_faces) {
  if (is_periodic) {
    throw InputError(name.place, fmt::format("'{}' is periodic, so it takes no other condition", name.text),
                     "remove this table, or the periodicity");
  }
  if (had_faces)
    throw InputError(name.place, fmt::format("'{}' has no faces left: a 'where' took them all", name.text));
}

/// The entry of a solid that has no table of its own bears the name of its [solid.NAME], with that place.
bool is_implied_wall(const Case& definition, const BoundaryEntry& entry) {
  return std::ranges::any_of(definition.solids, [&](const SolidEntry& solid) {
    return solid.name.text == entry.name.text && to_string(solid.name.place) == to_string(entry.name.place);
  });
}

/// For each boundary with open faces and no table of its own, the entry of the group or pattern that covers it, or
/// null.
std::vector<const BoundaryEntry*> match_shared_entries(const Case& definition, const GridBoundaries& boundaries,
                                                       const std::vector<const BoundaryEntry*>& own,
                                                       const std::vector<Tally>& open) {
  std::vector<const BoundaryEntry*> shared(own.size(), nullptr);
  for (const BoundaryEntry& entry : definition.boundaries) {
    if (entry.is_default() || boundaries.is_flattened_away(entry.name.text) ||
        find_boundary(boundaries, entry.name) != no_index)
      continue;
    for (const Index boundary : find_open_members(boundaries, open, entry.name)) {
      const bool is_solid = own[boundary] != nullptr && is_implied_wall(definition, *own[boundary]);
      if (own[boundary] != nullptr && !is_solid) continue;
      const std::string& name = boundaries.names()[boundary];
      const std::string hint = fmt::format("give it a table of its own, [boundary.\"{}\"]", name);
      if (shared[boundary] != nullptr) {
        throw InputError(entry.name.place,
                         fmt::format("both '{}' and '{}' cover the boundary '{}'", shared[boundary]->name.text,
                                     entry.name.text, name),
                         hint);
      }
      shared[boundary] = &entry;
    }
  }
  return shared;
}

std::vector<Index> find_listed(const GridBoundaries& boundaries, const std::vector<Tally>& open, const Name& name) {
  const Index boundary = find_boundary(boundaries, name);
  if (boundary == no_index) return find_open_members(boundaries, open, name);
  if (open[boundary].faces > 0) return {boundary};
  throw InputError(name.place, fmt::format("'{}' cannot be listed: it is periodic, or has no faces", name.text));
}

/// Short lists come first, since a name that stands alone needs all its boundaries.
BoundaryGroups make_groups(std::vector<std::vector<Name>> lists, const GridBoundaries& boundaries,
                           const std::vector<Tally>& open) {
  std::ranges::stable_sort(lists, {}, [](const std::vector<Name>& list) { return list.size(); });
  BoundaryGroups groups;
  for (const std::vector<Name>& list : lists) {
    for (const Name& name : list) {
      if (std::ranges::count(list, name.text, &Name::text) > 1)
        throw InputError(name.place, fmt::format("the boundary '{}' is listed twice", name.text));
      std::vector<Index>& members = groups[name.text] = find_listed(boundaries, open, name);
      for (const auto& [part, whole] : boundaries.wholes) {
        if (open[part].faces > 0 && std::ranges::count(members, whole) > 0 && std::ranges::count(members, part) == 0)
          members.push_back(part);
      }
    }
  }
  return groups;
}

}  // namespace

void make_periodic_pairs(const Case& definition, const Communicator& communicator, GridBoundaries& boundaries) {
  select_faces(definition.boundaries, communicator, boundaries);
  join_periodic_pairs(match_entries(definition.boundaries, boundaries), boundaries);
}

FittedBoundaries fit_boundaries(const Case& definition, const Communicator& communicator, GridBoundaries& boundaries) {
  const std::vector<BoundaryEntry>& entries = definition.boundaries;
  for (const BoundaryEntry& entry : entries) {
    if (!boundaries.is_flattened_away(entry.name.text)) continue;
    log::warning("{}: '{}' needs no condition, since the mesh is 2D", to_string(entry.name.place), entry.name.text);
  }
  const std::vector<bool> had_faces = select_faces(entries, communicator, boundaries);
  const std::vector<const BoundaryEntry*> entry_of = match_entries(entries, boundaries);
  join_periodic_pairs(entry_of, boundaries);

  const auto fallback = std::ranges::find_if(entries, &BoundaryEntry::is_default);
  const std::vector<Tally> open = tally_open_faces(boundaries, communicator);
  const std::vector<const BoundaryEntry*> shared = match_shared_entries(definition, boundaries, entry_of, open);
  FittedBoundaries fitted{boundaries.names(), std::vector<const BoundaryEntry*>(entry_of.size())};
  std::string uncovered;
  for (Index boundary = 0; boundary < std::ssize(entry_of); ++boundary) {
    const BoundaryEntry* own = entry_of[boundary];
    const bool has_condition = own != nullptr && !own->partner;
    if (open[boundary].faces == 0) {
      if (has_condition && !is_implied_wall(definition, *own))
        refuse_unused_condition(own->name, boundaries.is_periodic(boundary), had_faces[boundary]);
    } else if (shared[boundary] != nullptr) {
      fitted.entries[boundary] = shared[boundary];
    } else if (!has_condition && boundaries.wholes.contains(boundary)) {
      fitted.entries[boundary] = fitted.entries[boundaries.wholes.at(boundary)];
    } else if (has_condition || fallback != entries.end()) {
      fitted.entries[boundary] = has_condition ? own : &*fallback;
    } else {
      uncovered += fmt::format("\n  {}: {} faces, one at {}", boundaries.names()[boundary], open[boundary].faces,
                               position_text(open[boundary].first_centre, boundaries.dimension()));
    }
  }
  if (!uncovered.empty()) {
    throw InputError(definition.mesh.place, "these boundaries of the mesh have no condition:" + uncovered,
                     "give each a [boundary.NAME] with a type, or all of them one [boundary.default]");
  }
  fitted.groups = make_groups(definition.transcript.boundary_lists, boundaries, open);
  return fitted;
}

/// The flow keeps only the part of a wall's velocity that lies along it. The facets of a curved wall lose a little.
void check_velocities(const FittedBoundaries& fitted, const GridBoundaries& boundaries,
                      const Communicator& communicator) {
  constexpr Real tolerated_share = 0.2;
  constexpr Real refused_share = 0.4;
  std::vector<Real> on_solid(fitted.entries.size(), 0);
  std::vector<Real> across(fitted.entries.size(), 0);
  std::vector<Real> whole(fitted.entries.size(), 0);
  collective_try(communicator, [&] {
    boundaries.for_open_faces([&](const OpenFace& face) {
      const BoundaryEntry& entry = *fitted.entries[face.boundary];
      const Vec3 u = entry.condition.velocity.at(face.centre, 0);
      if (!std::ranges::all_of(u.component, [](Real value) { return std::isfinite(value); })) {
        throw InputError(entry.velocity_place,
                         fmt::format("the velocity of '{}' is not a finite number at {}", fitted.names[face.boundary],
                                     position_text(face.centre, boundaries.dimension())));
      }
      if (face.is_on_solid) on_solid[face.boundary] = 1;
      across[face.boundary] += std::abs(dot(u, face.area));
      whole[face.boundary] += norm(u) * norm(face.area);
    });
  });
  communicator.sum(across);
  communicator.sum(whole);
  communicator.sum(on_solid);
  for (std::size_t boundary = 0; boundary < whole.size(); ++boundary) {
    const BoundaryEntry* entry = fitted.entries[boundary];
    if (!(across[boundary] > tolerated_share * whole[boundary]) || !entry->condition.is_closed()) continue;
    if (on_solid[boundary] > 0 && across[boundary] > refused_share * whole[boundary]) {
      throw InputError(entry->velocity_place,
                       fmt::format("{:.0f}% of the velocity of '{}' crosses its surface, but a solid stays in place",
                                   100 * across[boundary] / whole[boundary], fitted.names[boundary]),
                       "for a fan, drive the flow with a fluid.force that acts in its disc; for a body that moves, "
                       "hold it still and move the fluid; to blow through a surface, use an inflow");
    }
    log::warning(
        "{}: the wall '{}' ignores the part of its velocity that crosses it; an inflow would let fluid through",
        to_string(entry->name.place), fitted.names[boundary]);
  }
}

}  // namespace eddyline
