#include "drivers/grids/mesh_boundaries.hpp"

#include <algorithm>

#include "meshes/boundaries.hpp"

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
  for (Index face = 0; face < mesh_.face_count(); ++face) {
    if (mesh_.face_boundary[face] == boundary && mesh_.twin[face] != no_index) return true;
  }
  return false;
}

void MeshBoundaries::for_open_faces(const std::function<void(const OpenFace&)>& visit) const {
  const auto first_of = [&](Offset rank) { return rank * mesh_.face_count() / communicator_.size(); };
  for (Offset face = first_of(communicator_.rank()), end = first_of(communicator_.rank() + 1); face < end; ++face) {
    if (mesh_.neighbour[face] != no_index || mesh_.twin[face] != no_index) continue;
    visit({mesh_.face_boundary[face], mesh_.face_centre[face], mesh_.face_area[face]});
  }
}

bool MeshBoundaries::select(const std::string& name, const Formula& where) {
  return select_boundary(mesh_, name, [&](const Vec3& x) { return where.holds_at(x); }) > 0;
}

void MeshBoundaries::make_periodic(Index boundary, Index partner, Real tolerance) {
  eddyline::make_periodic(mesh_, boundary, partner, tolerance);
}

}  // namespace eddyline
