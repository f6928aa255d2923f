#include "discretization/grids/unstructured/link.hpp"

#include <algorithm>
#include <cmath>

namespace eddyline {
namespace {

/// The cosine of 87 degrees. Centres that lie more nearly in the face's plane count as that far from it.
constexpr Real least_cosine = 0.05;

Link link_from_owner(const Mesh& mesh, Index face) {
  const Index twin = mesh.twin[face];
  const Vec3 to_face = mesh.face_centre[face] - mesh.cell_centre[mesh.owner[face]];
  Link link{.other = mesh.across(mesh.owner[face], face), .face = face, .S = mesh.face_area[face]};
  link.d = link.is_boundary()
               ? 2.0 * to_face
               : to_face + (mesh.cell_centre[link.other] - mesh.face_centre[twin == no_index ? face : twin]);
  const Real area_squared = dot(link.S, link.S);
  if (area_squared == 0) return link;
  const Real reach = std::max(dot(link.S, link.d), least_cosine * std::sqrt(area_squared * dot(link.d, link.d)));
  link.a = area_squared / reach;
  if (link.is_boundary()) return link;
  link.bias = std::clamp(dot(link.S, to_face) / reach - 0.5, -0.5, 0.5);
  link.skew = to_face - (0.5 - link.bias) * link.d;
  return link;
}

}  // namespace

Link link_of(const Mesh& mesh, Index cell, Index face) {
  const Index twin = mesh.twin[face];
  const Index first = twin == no_index ? face : std::min(face, twin);
  Link link = link_from_owner(mesh, first);
  if (first == face && mesh.owner[face] == cell) return link;
  link.other = mesh.owner[first];
  link.S = -link.S;
  link.d = -link.d;
  link.bias = -link.bias;
  return link;
}

Offset reverse_entry(const Mesh& mesh, Index cell, Index face) {
  const Index other = mesh.across(cell, face);
  return mesh.cell_faces.start[other] + mesh.side_of(other, mesh.twin[face] == no_index ? face : mesh.twin[face]);
}

Real lopsidedness_of(const Mesh& mesh, Index cell) {
  std::vector<Link> links;
  for (const Index face : mesh.cell_faces[cell]) links.push_back(link_of(mesh, cell, face));
  Real largest = 0;
  for (const Link& along : links) {
    Vec3 net{};
    Real gross = 0;
    for (const Link& link : links) {
      net += std::abs(dot(link.S, along.S)) * link.d;
      gross += std::abs(dot(link.S, along.S));
    }
    if (gross > 0) largest = std::max(largest, 2 * norm(net) / gross);
  }
  return largest;
}

Real surface_of(const Mesh& mesh, Index cell) {
  Real surface = 0;
  for (const Index face : mesh.cell_faces[cell]) surface += norm(mesh.face_area[face]);
  return surface;
}

bool is_irregular(const Mesh& mesh) {
  constexpr Real round_off = 1e-9;
  for (Index face = 0; face < mesh.face_count(); ++face) {
    const Link link = link_from_owner(mesh, face);
    if (std::abs(link.bias) > round_off || norm(link.skew) > round_off * norm(link.d) ||
        norm(link.non_orthogonal()) > round_off * norm(link.S)) {
      return true;
    }
  }
  return false;
}

}  // namespace eddyline
