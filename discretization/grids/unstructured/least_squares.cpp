#include "discretization/grids/unstructured/least_squares.hpp"

#include <algorithm>
#include <cmath>

namespace eddyline {
namespace {

/// Of a symmetric matrix.
Tensor<Real, 3> inverse(const Tensor<Real, 3>& A) {
  const Tensor<Real, 3> cofactors{cross(A[1], A[2]), cross(A[2], A[0]), cross(A[0], A[1])};
  return cofactors / dot(A[0], cofactors[0]);
}

/// Beyond it the non-orthogonal corrections can outweigh the plain difference, and then add energy.
constexpr Real max_amplification = 15;

/// A bound on what the cell's gradient adds to the viscous flux of any of its faces, against the plain difference
/// across that face. It is 3 in a cube and in a regular tetrahedron, and does not grow as a box is stretched.
Real amplification(std::span<const Link> links, std::span<const Vec3> weights) {
  Real reach = 0;
  Real sensitivity = 0;
  for (std::size_t k = 0; k < links.size(); ++k) {
    if (links[k].a == 0) continue;
    reach = std::max(reach, std::max(norm(links[k].S), norm(links[k].non_orthogonal())) / std::sqrt(links[k].a));
    sensitivity += norm(weights[k]) / std::sqrt(links[k].a);
  }
  return reach * sensitivity;
}

/// Without `has_value` the ghosts take no part.
std::vector<Vec<float, 3>> fit_gradients(const Mesh& mesh, const std::vector<bool>* has_value,
                                         std::span<const Index> cells) {
  std::vector<Vec<float, 3>> all(mesh.cell_faces.values.size());
  std::vector<Link> links;
  std::vector<Vec3> weights;
  for (const Index cell : cells) {
    Tensor<Real, 3> moments{};
    if (mesh.dimension == 2) moments[2][2] = 1;
    links.clear();
    weights.clear();
    for (const Index face : mesh.cell_faces[cell]) {
      const Link& link = links.emplace_back(link_of(mesh, cell, face));
      const bool is_mirror =
          link.is_boundary() && link.a > 0 && !(has_value != nullptr && (*has_value)[mesh.face_boundary[face]]);
      const Vec3 offset = is_mirror ? link.S / link.a : link.d;
      const Vec3 weight = offset / dot(offset, offset);
      moments += outer(weight, offset);
      weights.push_back(link.is_boundary() && has_value == nullptr ? Vec3{} : weight);
    }
    const Tensor<Real, 3> solver = inverse(moments);
    for (Vec3& weight : weights) weight = dot(solver, weight);
    const Real limiter = has_value != nullptr ? std::min(1.0, max_amplification / amplification(links, weights)) : 1;
    Offset entry = mesh.cell_faces.start[cell];
    for (const Vec3& weight : weights) all[entry++] = as<float>(limiter * weight);
  }
  return all;
}

}  // namespace

std::vector<Vec<float, 3>> interior_gradient_weights(const Mesh& mesh, std::span<const Index> cells) {
  return fit_gradients(mesh, nullptr, cells);
}

std::vector<Vec<float, 3>> viscous_gradient_weights(const Mesh& mesh, const std::vector<bool>& has_value,
                                                    std::span<const Index> cells) {
  return fit_gradients(mesh, &has_value, cells);
}

}  // namespace eddyline
