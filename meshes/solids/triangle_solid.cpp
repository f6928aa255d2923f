#include "meshes/solids/triangle_solid.hpp"

namespace eddyline {
namespace {

/// Keeps what crosses z = 0.
void reduce_to_section(Surface& surface) {
  const auto misses = [](const Surface::Edge& edge) { return (edge[0][2] > 0) == (edge[1][2] > 0); };
  std::erase_if(surface.open_edges, misses);
  std::erase_if(surface.rims, misses);
  std::erase_if(surface.triangles, [](const Triangle& triangle) { return !section_of(triangle); });
  const Vec3 middle = 0.5 * (surface.bounds.lower + surface.bounds.upper);
  surface.bounds = {};
  surface.area = surface.volume = 0;
  for (const Triangle& triangle : surface.triangles) {
    const Triangle section = *section_of(triangle);
    unite(bounds_of(section), surface.bounds);
    surface.area += norm(section[1] - section[0]);
    surface.volume += cross(section[0] - middle, section[1] - middle)[2] / 2;
  }
  surface.volume = std::abs(surface.volume);
}

/// How many of the two rays along a line say that its point at `x` is inside.
int votes(const std::vector<Piercing>& piercings, Real x) {
  int below = 0;
  int above = 0;
  for (const Piercing& piercing : piercings) (piercing.coordinate < x ? below : above) += piercing.step;
  // Pieces that share no edges may face opposite ways. Then only the number of piercings tells.
  if (below + above != 0 && piercings.size() % 2 == 0) return below % 2 != 0 ? 2 : 0;
  return (below != 0 ? 1 : 0) + (above != 0 ? 1 : 0);
}

}  // namespace

TriangleSolid::TriangleSolid(Surface surface, int dimension) : surface_(std::move(surface)), dimension_(dimension) {
  if (dimension == 2) reduce_to_section(surface_);
  std::vector<Bounds> bounds;
  bounds.reserve(surface_.triangles.size());
  for (const Triangle& triangle : surface_.triangles) bounds.push_back(bounds_of(triangle));
  tree_ = BoxTree(bounds);
}

void TriangleSolid::pierce_all(const Vec3& point, int axis, std::vector<Piercing>& piercings) const {
  Bounds line{point, point};
  line.lower[axis] = -Bounds::far;
  line.upper[axis] = Bounds::far;
  piercings.clear();
  tree_.for_each_meeting(line, [&](Index t) {
    if (const auto piercing = pierce(surface_.triangles[t], point, axis)) piercings.push_back(*piercing);
  });
}

bool TriangleSolid::contains(const Vec3& point) const {
  if (!meet(surface_.bounds, {point, point})) return false;
  std::vector<Piercing> piercings;
  int count = 0;
  for (int axis = 0; is_undecided(count, axis); ++axis) {
    pierce_all(point, axis, piercings);
    count += votes(piercings, point[axis]);
  }
  return count > voting_axes();
}

/// All points of a line share its piercings.
std::vector<std::uint8_t> TriangleSolid::contains_each(const GridLines& lines) const {
  const std::array<std::size_t, 3> strides{1, lines[0].size(), lines[0].size() * lines[1].size()};
  std::vector<std::uint8_t> counts(strides[2] * lines[2].size());
  std::vector<Piercing> piercings;
  for (int axis = 0; axis < voting_axes(); ++axis) {
    const int u = (axis + 1) % 3;
    const int v = (axis + 2) % 3;
    for (std::size_t line = 0; line < lines[u].size() * lines[v].size(); ++line) {
      const std::size_t j = line % lines[u].size();
      const std::size_t k = line / lines[u].size();
      Vec3 point{};
      point[u] = lines[u][j];
      point[v] = lines[v][k];
      bool is_pierced = false;
      for (std::size_t i = 0; i < lines[axis].size(); ++i) {
        point[axis] = lines[axis][i];
        std::uint8_t& count = counts[i * strides[axis] + j * strides[u] + k * strides[v]];
        if (!is_undecided(count, axis) || !meet(surface_.bounds, {point, point})) continue;
        if (!std::exchange(is_pierced, true)) pierce_all(point, axis, piercings);
        count += votes(piercings, point[axis]);
      }
    }
  }
  for (std::uint8_t& count : counts) count = count > voting_axes() ? 1 : 0;
  return counts;
}

bool TriangleSolid::may_cut(const Bounds& region) const {
  return surface_.rims.empty() ? may_touch(region) : meet(surface_.bounds, region);
}

bool TriangleSolid::may_touch(const Bounds& region) const {
  return tree_.any_of([&](const Bounds& box) { return meet(box, region); },
                      [&](Index t) { return plane_meets(surface_.triangles[t], region); });
}

std::optional<Real> TriangleSolid::entry(const Vec3& start, int axis, Real end) const {
  Bounds path{start, start};
  path.lower[axis] = std::min(start[axis], end);
  path.upper[axis] = std::max(start[axis], end);
  std::optional<Real> nearest;
  tree_.for_each_meeting(path, [&](Index t) {
    const auto piercing = pierce(surface_.triangles[t], start, axis);
    if (!piercing || piercing->coordinate < path.lower[axis] || piercing->coordinate > path.upper[axis]) return;
    if (!nearest || (piercing->coordinate < *nearest) == (start[axis] < end)) nearest = piercing->coordinate;
  });
  return nearest ? nearest : Solid::entry(start, axis, end);
}

bool TriangleSolid::is_near(const Bounds& region, Real distance, Real tolerance) const {
  return tree_.any_of([&](const Bounds& box) { return squared_distance(box, region) <= square(distance); },
                      [&](Index t) {
                        const Triangle& triangle = surface_.triangles[t];
                        return is_within(dimension_ == 2 ? *section_of(triangle) : triangle, region, distance,
                                         tolerance);
                      });
}

std::optional<TriangleSolid::Hit> TriangleSolid::first_hit(const Vec3& start, const Vec3& direction,
                                                           Real length) const {
  Bounds path{start, start};
  path.include(start + length * direction);
  std::optional<Hit> first;
  tree_.for_each_meeting(path, [&](Index t) {
    const std::optional<Real> distance = ray_hit(surface_.triangles[t], start, direction);
    if (!distance || *distance < 0 || *distance > (first ? first->distance : length)) return;
    Vec3 area = area_vector(surface_.triangles[t]);
    if (dimension_ == 2) area[2] = 0;
    first = {*distance, area / norm(area)};
  });
  return first;
}

}  // namespace eddyline
