#include "drivers/simulation/boundary_entries.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "core/log.hpp"
#include "core/spelling.hpp"
#include "drivers/case/placing.hpp"
#include "meshes/boundaries.hpp"
#include "meshes/geometry.hpp"

namespace eddyline {
namespace {

void select_faces(const Name& name, const Formula& where, Mesh& mesh) {
  const auto holds = [&](const Vec3& x) {
    const Real value = where.finite_at(x);
    if (value == 0 || value == 1) return value == 1;
    throw InputError(where.place(), fmt::format("\"{}\" is a number, not a condition", where.text()),
                     "write a comparison, such as \"x < 0.001\"");
  };
  if (select_boundary(mesh, name.text, holds) > 0) return;
  throw InputError(where.place(), fmt::format("\"{}\" holds at the centre of no boundary face", where.text()),
                   "leave room for round-off, as in \"abs(x - 1) < 1e-6\"");
}

/// Whether a name is that of the front or back of a mesh that was one cell thick.
bool is_flattened_away(const Mesh& mesh, const std::string& name) {
  return mesh.flattening && std::ranges::count(mesh.flattening->patches, name, &Flattening::Patch::name) > 0;
}

/// For each boundary its own entry, or null.
std::vector<const BoundaryEntry*> match_entries(const std::vector<BoundaryEntry>& entries, const Mesh& mesh) {
  std::vector<const BoundaryEntry*> entry_of(mesh.boundary_names.size(), nullptr);
  for (const BoundaryEntry& entry : entries) {
    if (entry.is_default()) continue;
    if (is_flattened_away(mesh, entry.name.text)) {
      log::warning("{}: '{}' needs no condition, since the mesh is 2D", to_string(entry.name.place), entry.name.text);
      continue;
    }
    const BoundaryEntry*& slot = entry_of[find_boundary(mesh, entry.name)];
    if (slot != nullptr) {
      throw InputError(entry.name.place,
                       fmt::format("'{}' and '{}' are the same boundary", slot->name.text, entry.name.text));
    }
    slot = &entry;
  }
  return entry_of;
}

void join_periodic_pairs(const std::vector<const BoundaryEntry*>& entry_of, Mesh& mesh) {
  for (Index boundary = 0; boundary < std::ssize(entry_of); ++boundary) {
    const BoundaryEntry* entry = entry_of[boundary];
    if (entry == nullptr || !entry->partner) continue;
    const Index partner = find_boundary(mesh, *entry->partner);
    if (partner == boundary) throw InputError(entry->partner->place, "a boundary cannot be its own partner");
    with_place(entry->partner->place, [&] { make_periodic(mesh, boundary, partner, entry->tolerance); });
  }
}

InputError unused_condition(const BoundaryEntry& entry, Index boundary, const Mesh& mesh) {
  if (std::ranges::count(mesh.face_boundary, boundary) == 0) {
    return {entry.name.place, fmt::format("'{}' has no faces left: a 'where' took them all", entry.name.text)};
  }
  return {entry.name.place, fmt::format("'{}' is periodic, so it takes no other condition", entry.name.text),
          "remove this table, or the periodicity"};
}

std::string describe_open_faces(const Mesh& mesh, Index boundary, Index count) {
  Index face = 0;
  while (mesh.face_boundary[face] != boundary || mesh.twin[face] != no_index) ++face;
  return fmt::format("\n  {}: {} faces, one at {}", mesh.boundary_names[boundary], count,
                     position_text(mesh.face_centre[face], mesh.dimension));
}

}  // namespace

Index find_boundary(const Mesh& mesh, const Name& name) {
  const auto named = std::ranges::find(mesh.boundary_names, name.text);
  if (named != mesh.boundary_names.end()) return static_cast<Index>(named - mesh.boundary_names.begin());
  const auto numbered = std::ranges::find_if(
      mesh.boundary_numbers, [&](int number) { return number != 0 && std::to_string(number) == name.text; });
  if (numbered != mesh.boundary_numbers.end()) return static_cast<Index>(numbered - mesh.boundary_numbers.begin());

  std::vector<std::string> known = mesh.boundary_names;
  known.emplace_back(BoundaryEntry::default_name);
  if (name.text == BoundaryEntry::default_name) known.pop_back();
  throw InputError(name.place, fmt::format("the mesh has no boundary '{}'", name.text),
                   spelling_hint(name.text, known));
}

std::vector<Index> count_open_faces(const Mesh& mesh) {
  std::vector<Index> counts(mesh.boundary_names.size(), 0);
  for (Index face = 0; face < mesh.face_count(); ++face) {
    if (mesh.neighbour[face] == no_index && mesh.twin[face] == no_index) ++counts[mesh.face_boundary[face]];
  }
  return counts;
}

std::vector<BoundaryEntry> fit_boundaries(const Case& definition, Mesh& mesh) {
  const std::vector<BoundaryEntry>& entries = definition.boundaries;
  for (const BoundaryEntry& entry : entries) {
    if (entry.where) select_faces(entry.name, *entry.where, mesh);
  }
  const std::vector<const BoundaryEntry*> entry_of = match_entries(entries, mesh);
  join_periodic_pairs(entry_of, mesh);

  const auto fallback = std::ranges::find_if(entries, &BoundaryEntry::is_default);
  const std::vector<Index> open_faces = count_open_faces(mesh);
  std::vector<BoundaryEntry> fitted;
  std::string uncovered;
  for (Index boundary = 0; boundary < std::ssize(entry_of); ++boundary) {
    const BoundaryEntry* own = entry_of[boundary];
    const bool has_condition = own != nullptr && !own->partner;
    if (open_faces[boundary] == 0) {
      if (has_condition) throw unused_condition(*own, boundary, mesh);
    } else if (has_condition || fallback != entries.end()) {
      fitted.push_back(has_condition ? *own : *fallback);
      fitted.back().name.text = mesh.boundary_names[boundary];
    } else {
      uncovered += describe_open_faces(mesh, boundary, open_faces[boundary]);
    }
  }
  if (uncovered.empty()) return fitted;
  throw InputError(definition.mesh.place, "these boundaries of the mesh have no condition:" + uncovered,
                   "give each a [boundary.NAME] with a type, or all of them one [boundary.default]");
}

}  // namespace eddyline
