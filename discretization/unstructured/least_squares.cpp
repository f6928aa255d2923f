#include "discretization/unstructured/least_squares.hpp"

#include <algorithm>
#include <cmath>

#include "core/math/pack.hpp"

namespace eddyline {
namespace {

/// Of a symmetric matrix.
Tensor<Real, 3> inverse(const Tensor<Real, 3>& A) {
  const Tensor<Real, 3> cofactors{cross(A[1], A[2]), cross(A[2], A[0]), cross(A[0], A[1])};
  return cofactors / dot(A[0], cofactors[0]);
}

/// The offset over which a link's difference is taken.
Vec3 offset_of(const Link& link, const BoundaryTypes& types, GradientKind kind) {
  const bool has_value = types.is(link, BoundaryType::wall) || types.is(link, BoundaryType::inflow);
  if (!link.is_boundary() || link.a == 0 || (kind == GradientKind::dirichlet && has_value)) return link.d;
  return link.S / link.a;
}

/// Beyond it the viscous corrections can outweigh the plain difference, and then add energy.
constexpr Real max_leverage = 15;

/// A bound on what the cell's gradient adds to the viscous flux of any of its faces, against the plain difference
/// across that face. It is 3 in a cube and in a regular tetrahedron, and does not grow as a box is stretched.
Real leverage(std::span<const Link> links, std::span<const Vec3> weights) {
  Real reach = 0;
  Real sensitivity = 0;
  for (std::size_t k = 0; k < links.size(); ++k) {
    if (links[k].a == 0) continue;
    reach = std::max(reach, std::max(norm(links[k].S), norm(links[k].non_orthogonal())) / std::sqrt(links[k].a));
    sensitivity += norm(weights[k]) / std::sqrt(links[k].a);
  }
  return reach * sensitivity;
}

}  // namespace

std::vector<Vec<float, 3>> gradient_weights(const Mesh& mesh, const BoundaryTypes& types, GradientKind kind,
                                            std::span<const Index> cells) {
  std::vector<Vec<float, 3>> weights(mesh.cell_faces.values.size());
  std::vector<Link> links;
  std::vector<Vec3> pulls;
  for (const Index cell : cells) {
    Tensor<Real, 3> moments{};
    if (mesh.dimension == 2) moments[2][2] = 1;
    links.clear();
    pulls.clear();
    for (const Index face : mesh.cell_faces[cell]) {
      const Link& link = links.emplace_back(link_of(mesh, cell, face));
      const Vec3 offset = offset_of(link, types, kind);
      const Vec3 pull = offset / dot(offset, offset);
      moments += outer(pull, offset);
      pulls.push_back(link.is_boundary() && kind == GradientKind::neumann ? Vec3{} : pull);
    }
    const Tensor<Real, 3> solver = inverse(moments);
    for (Vec3& pull : pulls) pull = dot(solver, pull);
    const Real trust = kind == GradientKind::dirichlet ? std::min(1.0, max_leverage / leverage(links, pulls)) : 1;
    Offset entry = mesh.cell_faces.start[cell];
    for (const Vec3& pull : pulls) weights[entry++] = as<float>(trust * pull);
  }
  return weights;
}

}  // namespace eddyline
