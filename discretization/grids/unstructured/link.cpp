#include "discretization/grids/unstructured/link.hpp"

namespace eddyline {

Link link_of(const Mesh& mesh, Index cell, Index face) {
  const MeshView on_host{{mesh.owner.data()},         {mesh.neighbour.data()},   {mesh.twin.data()},
                         {mesh.face_boundary.data()}, {mesh.face_centre.data()}, {mesh.face_area.data()},
                         {mesh.cell_centre.data()}};
  return on_host.link_of(cell, face);
}

Real surface_of(const Mesh& mesh, Index cell) {
  Real surface = 0;
  for (const Index face : mesh.cell_faces[cell]) surface += norm(mesh.face_area[face]);
  return surface;
}

}  // namespace eddyline
