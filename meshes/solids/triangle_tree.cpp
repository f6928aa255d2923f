#include "meshes/solids/triangle_tree.hpp"

#include <utility>

#include "core/parallel/threaded_lists.hpp"

namespace eddyline {
namespace {

/// The area of the bounds is the chance that a line meets them.
bool is_slender(const Triangle& triangle) {
  const Bounds bounds = bounds_of(triangle);
  const Vec3 size = bounds.upper - bounds.lower;
  const Real area = norm(area_vector(triangle));
  return area > 0 && size[0] * size[1] + size[1] * size[2] + size[2] * size[0] > 64 * area;
}

Vec3 longest_edge(const Triangle& triangle) {
  return std::ranges::max(std::array{triangle[1] - triangle[0], triangle[2] - triangle[1], triangle[0] - triangle[2]},
                          {}, [](const Vec3& edge) { return dot(edge, edge); });
}

}  // namespace

TriangleTree::TriangleTree(std::span<const Triangle> triangles, std::span<const Triangle> others) {
  const auto count = static_cast<Index>(triangles.size());
  const std::vector<Bounds> boxes = tabulate(count + static_cast<Index>(others.size()), [&](Index t) {
    return t >= count ? bounds_of(others[t - count]) : is_slender(triangles[t]) ? Bounds() : bounds_of(triangles[t]);
  });
  boxes_ = BoxTree(boxes);
  std::vector<Index> slender = collect<Index>(count, [&](Index t, std::vector<Index>& found) {
    if (boxes[t].lower[0] > boxes[t].upper[0]) found.push_back(t);
  });
  if (slender.empty()) return;
  bundles_.resize(2 * slender.size() - 1);
  add_bundle(triangles, slender, 0);
}

std::array<Real, 4> TriangleTree::Bundle::heights_of(const Vec3& point) const {
  const Vec3 across = cross(point, direction);
  return {across[0], across[1], across[2], dot(normal, point)};
}

bool TriangleTree::Bundle::may_meet(const Bounds& region) const {
  Vec3 centre{};
  Vec3 half{};
  for (int axis = 0; axis < 3; ++axis) {
    const Real from = std::max(region.lower[axis], bounds.lower[axis]);
    const Real to = std::min(region.upper[axis], bounds.upper[axis]);
    if (from > to) return false;
    centre[axis] = (from + to) / 2;
    half[axis] = (to - from) / 2;
  }
  const auto part = [&](int i, int j) { return half[i] * std::abs(direction[j]) + half[j] * std::abs(direction[i]); };
  const std::array reach{part(1, 2), part(2, 0), part(0, 1),
                         half[0] * std::abs(normal[0]) + half[1] * std::abs(normal[1]) + half[2] * std::abs(normal[2])};
  const std::array<Real, 4> heights = heights_of(centre);
  bool misses = false;
  for (int k = 0; k < 4; ++k) misses |= heights[k] + reach[k] < lower[k] || heights[k] - reach[k] > upper[k];
  return !misses;
}

/// Halves the triangles along the axis on which their centres spread most.
void TriangleTree::add_bundle(std::span<const Triangle> triangles, std::span<Index> selection, Index number) {
  const auto count = static_cast<Index>(selection.size());
  const auto thrice_centre = [&](Index t) { return triangles[t][0] + triangles[t][1] + triangles[t][2]; };
  Bounds centres;
  for (const Index t : selection) centres.include(thrice_centre(t));
  const Vec3 spread = centres.upper - centres.lower;
  const auto axis = static_cast<int>(std::ranges::max_element(spread.component) - spread.component);
  const Index half = count / 2;
  std::ranges::nth_element(selection, selection.begin() + half, {}, [&](Index t) { return thrice_centre(t)[axis]; });

  const Vec3 edge = longest_edge(triangles[selection[half]]);
  const Vec3 area = area_vector(triangles[selection[half]]);
  Bundle bundle{.direction = edge / norm(edge), .normal = area / norm(area), .end = number + 2 * count - 1};
  bundle.lower.fill(Bounds::far);
  bundle.upper.fill(-Bounds::far);
  for (const Index t : selection) {
    for (const Vec3& corner : triangles[t]) {
      bundle.bounds.include(corner);
      const std::array<Real, 4> heights = bundle.heights_of(corner);
      for (int k = 0; k < 4; ++k) {
        bundle.lower[k] = std::min(bundle.lower[k], heights[k]);
        bundle.upper[k] = std::max(bundle.upper[k], heights[k]);
      }
    }
  }
  const Real round_off = 1e-8 * bundle.bounds.longest_side() + 1e-13 * norm(bundle.bounds.lower);
  for (Real& height : bundle.lower) height -= round_off;
  for (Real& height : bundle.upper) height += round_off;
  if (count == 1) bundle.triangle = selection[0];
  bundles_[number] = bundle;
  if (count == 1) return;

  const auto add_half = [&](Index second) {
    add_bundle(triangles, second == 0 ? selection.first(half) : selection.subspan(half),
               number + (second == 0 ? 1 : 2 * half));
  };
  parallel_for(2, add_half, count > 2048 ? 1 : 2);
}

}  // namespace eddyline
