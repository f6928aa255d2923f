#include "discretization/grids/blocks/fractions.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "discretization/grids/blocks/plic.hpp"
#include "meshes/forest/block_nodes.hpp"

namespace eddyline::blocks {
namespace {

constexpr int halvings = 3;

/// With x fastest. In 2D the first four come twice.
using CornerValues = std::array<Real, 8>;

Vec3 corner_of(const Vec3& lower, const Vec3& size, int corner) {
  return lower + Vec3{(corner & 1) * size[0], (corner >> 1 & 1) * size[1], (corner >> 2) * size[2]};
}

Real fraction_from(const SignedFunction& function, const CornerValues& corners, const Vec3& lower, const Vec3& size,
                   int depth) {
  const Real mean = std::accumulate(corners.begin(), corners.end(), 0.0) / 8;
  if (std::isnan(mean)) return mean;
  const auto [least, most] = std::ranges::minmax(corners);
  // Between corners of one sign, a surface that the grid resolves bulges by less than a quarter of their spread.
  const Real margin = depth > 0 ? (most - least) / 4 : 0;
  if (least >= margin) return 0;
  if (most <= -margin) return 1;

  Vec3 slope{};
  for (int corner = 0; corner < 8; ++corner)
    slope += (corners[corner] / 2) * corner_of({-0.5, -0.5, -0.5}, {1, 1, 1}, corner);
  const Real centre = function(lower + size / 2);
  Real misfit = std::abs(centre - mean);
  for (int corner = 0; corner < 8; ++corner) {
    misfit += std::abs(corners[corner] - mean - dot(slope, corner_of({-0.5, -0.5, -0.5}, {1, 1, 1}, corner)));
  }
  if (depth == 0 || misfit <= 1e-12 * (most - least)) {
    return norm(slope) > 0 ? PlicPlane<3>(slope).fraction_at(-(2 * centre + mean) / 3) : 0.5;  // Simpson's mean.
  }

  const Coordinates counts{size[0] > 0 ? 3 : 1, size[1] > 0 ? 3 : 1, size[2] > 0 ? 3 : 1};
  std::array<Real, 27> nodes{};
  const auto point_at = [&](const Coordinates& node) {
    return lower + Vec3{node[0] * size[0], node[1] * size[1], node[2] * size[2]} / 2;
  };
  const auto value_at = [&](const Coordinates& node) {
    const int middles = node[0] % 2 + node[1] % 2 + node[2] % 2;
    if (middles == 0) return corners[node[0] / 2 + node[1] + 2 * node[2]];
    return middles == counts[0] / 2 + counts[1] / 2 + counts[2] / 2 ? centre : function(point_at(node));
  };
  for_each_site(counts, [&](const Coordinates& node) { nodes[number_of_site(node, counts)] = value_at(node); });
  const Coordinates parts{(counts[0] + 1) / 2, (counts[1] + 1) / 2, (counts[2] + 1) / 2};
  Real sum = 0;
  for_each_site(parts, [&](const Coordinates& part) {
    CornerValues values{};
    for (int corner = 0; corner < 8; ++corner) {
      Coordinates node = part;
      for (int axis = 0; axis < 3; ++axis) node[axis] += (corner >> axis & 1) * (parts[axis] - 1);
      values[corner] = nodes[number_of_site(node, counts)];
    }
    sum += fraction_from(function, values, point_at(part), size / 2, depth - 1);
  });
  return sum / (parts[0] * parts[1] * parts[2]);
}

}  // namespace

Real fraction_in_box(const SignedFunction& function, const Vec3& lower, const Vec3& size, int dimension) {
  const Vec3 extent{size[0], size[1], dimension == 3 ? size[2] : 0};
  CornerValues corners{};
  for (int corner = 0; corner < 8; ++corner) corners[corner] = function(corner_of(lower, extent, corner));
  return fraction_from(function, corners, lower, extent, halvings);
}

void add_fractions(const SignedFunction& function, const Box& box, const Leaf& leaf, std::vector<Real>& fractions) {
  const BlockFrame frame(box, leaf);
  const Coordinates counts = cube_of(leaf_width + 1, box.dimension);
  std::vector<Real> nodes;
  for_each_site(counts, [&](const Coordinates& node) { nodes.push_back(function(frame.point(node))); });
  const Vec3 size{frame.cell_size()[0], frame.cell_size()[1], box.dimension == 3 ? frame.cell_size()[2] : 0};
  for_each_site(cube_of(leaf_width, box.dimension), [&](const Coordinates& cell) {
    CornerValues corners{};
    for (int corner = 0; corner < 8; ++corner) {
      const Coordinates step{corner & 1, corner >> 1 & 1, box.dimension == 3 ? corner >> 2 : 0};
      corners[corner] = nodes[number_of_site(cell + step, counts)];
    }
    fractions.push_back(fraction_from(function, corners, frame.point(cell), size, halvings));
  });
}

}  // namespace eddyline::blocks
