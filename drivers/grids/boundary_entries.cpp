#include "drivers/grids/boundary_entries.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/log.hpp"
#include "core/parallel/collective.hpp"
#include "core/spelling.hpp"
#include "discretization/input/placing.hpp"

namespace eddyline {
namespace {

/// The open faces of one boundary, on all ranks.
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
  return tallies;
}

/// The boundary with that name or, failing that, with that group number.
Index find_boundary(const GridBoundaries& boundaries, const Name& name) {
  std::vector<std::string> known = boundaries.names();
  const auto named = std::ranges::find(known, name.text);
  if (named != known.end()) return static_cast<Index>(named - known.begin());
  if (const Index numbered = boundaries.numbered(name.text); numbered != no_index) return numbered;

  if (name.text != BoundaryEntry::default_name) known.emplace_back(BoundaryEntry::default_name);
  throw InputError(name.place, fmt::format("the mesh has no boundary '{}'", name.text),
                   spelling_hint(name.text, known));
}

/// Returns, for each boundary, whether it has had open faces at some point.
std::vector<bool> select_faces(const std::vector<BoundaryEntry>& entries, const Communicator& communicator,
                               GridBoundaries& boundaries) {
  std::vector<bool> had_faces;
  for (const Tally& tally : tally_open_faces(boundaries, communicator)) had_faces.push_back(tally.faces > 0);
  for (const BoundaryEntry& entry : entries) {
    if (!entry.where || boundaries.select(entry.name.text, *entry.where)) continue;
    throw InputError(entry.where->place(),
                     fmt::format("\"{}\" holds at the centre of no boundary face", entry.where->text()),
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
    const BoundaryEntry*& slot = entry_of[find_boundary(boundaries, entry.name)];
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
    const Index partner = find_boundary(boundaries, *entry->partner);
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

void add_groups(const std::vector<Name>& list, const GridBoundaries& boundaries, FittedBoundaries& fitted) {
  std::vector<bool> is_listed(fitted.entries.size(), false);
  for (const Name& name : list) {
    const Index boundary = find_boundary(boundaries, name);
    if (fitted.entries[boundary] == nullptr)
      throw InputError(name.place, fmt::format("'{}' cannot be listed: it is periodic, or has no faces", name.text));
    if (is_listed[boundary]) throw InputError(name.place, fmt::format("the boundary '{}' is listed twice", name.text));
    is_listed[boundary] = true;
    fitted.groups[name.text] = {boundary};
  }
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
  FittedBoundaries fitted{boundaries.names(), std::vector<const BoundaryEntry*>(entry_of.size())};
  std::string uncovered;
  for (Index boundary = 0; boundary < std::ssize(entry_of); ++boundary) {
    const BoundaryEntry* own = entry_of[boundary];
    const bool has_condition = own != nullptr && !own->partner;
    if (open[boundary].faces == 0) {
      if (has_condition) refuse_unused_condition(own->name, boundaries.is_periodic(boundary), had_faces[boundary]);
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
  for (const std::vector<Name>& list : definition.transcript.boundary_lists) add_groups(list, boundaries, fitted);
  return fitted;
}

/// The flow keeps only the part of a wall's velocity that lies along it. The facets of a curved wall lose a little.
void check_velocities(const FittedBoundaries& fitted, const GridBoundaries& boundaries,
                      const Communicator& communicator) {
  constexpr Real tolerated_share = 0.2;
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
      across[face.boundary] += std::abs(dot(u, face.area));
      whole[face.boundary] += norm(u) * norm(face.area);
    });
  });
  communicator.sum(across);
  communicator.sum(whole);
  for (std::size_t boundary = 0; boundary < whole.size(); ++boundary) {
    const BoundaryEntry* entry = fitted.entries[boundary];
    if (!(across[boundary] > tolerated_share * whole[boundary]) || !entry->condition.is_closed()) continue;
    log::warning(
        "{}: the wall '{}' ignores the part of its velocity that crosses it; an inflow would let fluid through",
        to_string(entry->name.place), fitted.names[boundary]);
  }
}

}  // namespace eddyline
