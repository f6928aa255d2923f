#include "drivers/grids/mesh_boundaries.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/parallel/collective.hpp"
#include "meshes/unstructured/boundaries.hpp"

namespace eddyline {

Index MeshBoundaries::numbered(const std::string& number) const {
  const std::vector<int>& numbers = mesh_.boundary_numbers;
  const auto found = std::ranges::find_if(numbers, [&](int n) { return n != 0 && std::to_string(n) == number; });
  return found == numbers.end() ? no_index : static_cast<Index>(found - numbers.begin());
}

bool MeshBoundaries::is_flattened_away(const std::string& name) const {
  return mesh_.flattening && std::ranges::count(mesh_.flattening->patches, name, &Flattening::Patch::name) > 0;
}

bool MeshBoundaries::is_periodic(Index boundary) const {
  bool has_twin = false;
  for (Index face = 0; face < mesh_.face_count() && !has_twin; ++face) {
    has_twin = mesh_.face_boundary[face] == boundary && mesh_.twin[face] != no_index;
  }
  return communicator_.any(has_twin);
}

void MeshBoundaries::for_open_faces(const std::function<void(const OpenFace&)>& visit) const {
  for (Index face = 0; face < mesh_.face_count(); ++face) {
    if (mesh_.face_boundary[face] == no_index || mesh_.twin[face] != no_index || !share_.owns(mesh_.owner[face]))
      continue;
    visit({mesh_.face_boundary[face], mesh_.face_centre[face], mesh_.face_area[face]});
  }
}

/// A periodic boundary has got its faces while the mesh was whole.
bool MeshBoundaries::select(const std::string& name, const Formula& where) {
  const auto boundary = static_cast<Index>(std::ranges::find(names(), name) - names().begin());
  Index selected = 0;
  collective_try(communicator_,
                 [&] { selected = select_boundary(mesh_, name, [&](const Vec3& x) { return where.holds_at(x); }); });
  return communicator_.any(selected > 0) || (pairs_ == Pairs::settled && is_periodic(boundary));
}

void MeshBoundaries::make_periodic(Index boundary, Index partner, Real tolerance) {
  if (pairs_ == Pairs::open) return eddyline::make_periodic(mesh_, boundary, partner, tolerance);
  bool has_stray_face = false;
  for (Index face = 0; face < mesh_.face_count(); ++face) {
    const Index here = mesh_.face_boundary[face];
    if (here != boundary && here != partner) continue;
    const Index there = mesh_.twin[face] == no_index ? no_index : mesh_.face_boundary[mesh_.twin[face]];
    if (there != (here == boundary ? partner : boundary)) has_stray_face = true;
  }
  if (!communicator_.any(has_stray_face)) return;
  throw InputError({},
                   fmt::format("the mesh was partitioned without the periodic pair of '{}' and '{}'", names()[boundary],
                               names()[partner]),
                   "partition the original mesh again, with this case");
}

}  // namespace eddyline
