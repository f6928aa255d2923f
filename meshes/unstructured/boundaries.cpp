#include "meshes/unstructured/boundaries.hpp"

namespace eddyline {

void make_periodic(Mesh& mesh, Index boundary, Index partner, Real tolerance) {
  snap_twins(pair_boundaries(boundary, partner, tolerance, mesh), tolerance, mesh);
}

Index select_boundary(Mesh& mesh, const std::string& name, const std::function<bool(const Vec3& face_centre)>& where) {
  const auto boundary = static_cast<Index>(std::ranges::find(mesh.boundary_names, name) - mesh.boundary_names.begin());
  Index selected = 0;
  for (Index face = 0; face < mesh.face_count(); ++face) {
    if (mesh.face_boundary[face] == no_index || mesh.twin[face] != no_index || !where(mesh.face_centre[face])) continue;
    mesh.face_boundary[face] = boundary;
    ++selected;
  }
  if (boundary == std::ssize(mesh.boundary_names)) {
    mesh.boundary_names.push_back(name);
    mesh.boundary_numbers.push_back(0);
  }
  return selected;
}

}  // namespace eddyline
