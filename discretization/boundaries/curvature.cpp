#include "discretization/boundaries/curvature.hpp"

#include <algorithm>
#include <cmath>

#include "core/parallel/threaded_lists.hpp"
#include "discretization/boundaries/wall_patches.hpp"

namespace eddyline {
namespace {

/// Normals that differ by less are the same, but for the round-off of a file in single precision.
constexpr Real flat_angle = 1e-5;
constexpr Tensor<Real, 3> identity{Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}};

/// Adds a normal to some that sharp edges separate, or returns false if it shows a curve.
bool add_plane(const Vec3& normal, std::vector<Vec3>& planes) {
  const auto near = std::ranges::find_if(planes, [&](const Vec3& n) { return dot(n, normal) >= feature_cosine; });
  if (near != planes.end()) return norm(*near - normal) < flat_angle;
  planes.push_back(normal);
  return true;
}

/// Collective. Whether a boundary consists of planes that meet at sharp edges, as a box does.
bool is_flat(const Boundaries& boundaries, Index boundary, const Communicator& communicator) {
  std::vector<Vec3> own;
  bool flat = true;
  const Range faces = boundaries.faces_of(boundary);
  for (Index number = faces.begin; number < faces.end && flat; ++number) {
    const BoundaryFace& face = boundaries.faces()[number];
    flat = face.area == 0 || add_plane(face.normal, own);
  }
  std::vector<Vec3> planes;
  for (const Vec3& normal : communicator.all_gather_lists(own).values) flat = flat && add_plane(normal, planes);
  return !communicator.any(!flat);
}

/// Scaled down, if need be, so that its norm times the length is at most one.
Tensor<Real, 3> resolved_by(Real length, const Tensor<Real, 3>& curvature) {
  return curvature / std::max(1.0, std::abs(length) * std::sqrt(contract(curvature, curvature)));
}

}  // namespace

std::vector<WallShape> wall_shapes(const Boundaries& boundaries, const Cells& cells,
                                   const std::function<bool(const BoundaryCondition&)>& is_chosen) {
  std::vector<Index> numbers;
  for (Index boundary = 0; boundary < std::ssize(boundaries.conditions()); ++boundary) {
    if (!is_chosen(boundaries.conditions()[boundary]) || is_flat(boundaries, boundary, cells.communicator())) continue;
    const Range faces = boundaries.faces_of(boundary);
    for (Index number = faces.begin; number < faces.end; ++number) {
      if (boundaries.faces()[number].a > 0) numbers.push_back(number);
    }
  }
  const WallPatches patches(boundaries, cells, numbers);
  const auto push_shape = [&](Index site, std::vector<WallShape>& shapes) {
    const BoundaryFace& face = boundaries.faces()[numbers[site]];
    // The parts along the wall of a sphere's or a cylinder's normals are exactly linear.
    const Tensor<Real, 3> along = identity - outer(face.normal, face.normal);
    LinearFit<Vec3> fit;
    for (const auto& [member, weight] : patches.around(site)) {
      const WallPatches::Site& other = patches.sites()[member];
      fit.add(weight * other.area, dot(along, other.centroid - face.centre), dot(along, other.normal));
    }
    if (!fit.has_samples()) return;
    const Tensor<Real, 3> slopes = fit.slopes(0.01 * face.width);
    if (face.width * std::sqrt(contract(slopes, slopes)) < flat_angle) return;
    const Vec3 normal = face.normal + fit.at_origin(slopes);
    shapes.push_back({numbers[site], normal / norm(normal), resolved_by(face.width, symmetric_part(slopes))});
  };
  return collect<WallShape>(static_cast<Index>(numbers.size()), push_shape, 256);
}

CurvedSlipFace free_of_stress(const BoundaryFace& face, const WallShape& shape, const Vec3& cell_centre) {
  // A mesh's ghost also gives the flux through its face.
  const Vec3 n = face.cuts_cell ? shape.normal : face.normal;
  const Tensor<Real, 3> along = identity - outer(n, n);
  const Tensor<Real, 3> K = product(along, product(shape.curvature, along));
  // The velocity at the wall is u + depth K u_wall, and the viscous flux a (u_ghost - u) is area K u_wall.
  const Real depth = dot(face.centre - cell_centre, face.normal);
  const Tensor<Real, 3> to_wall = symmetric_inverse(identity - depth * resolved_by(2 * depth, K));
  const Real length = face.area / face.a;
  return {face.cell, face.ghost, face.a, along - outer(n, n) + length * resolved_by(length, product(K, to_wall))};
}

}  // namespace eddyline
