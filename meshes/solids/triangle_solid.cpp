#include "meshes/solids/triangle_solid.hpp"

#include "core/math/pack.hpp"
#include "meshes/solids/caps.hpp"
#include "meshes/solids/sheets.hpp"

namespace eddyline {
namespace {

/// Keeps what crosses z = 0.
void reduce_to_section(Surface& surface, std::vector<bool>& is_sheet) {
  const auto misses = [](const Surface::Edge& edge) { return (edge[0][2] > 0) == (edge[1][2] > 0); };
  std::erase_if(surface.open_edges, misses);
  std::erase_if(surface.rims, misses);
  std::size_t kept = 0;
  for (std::size_t t = 0; t < surface.triangles.size(); ++t) {
    if (!section_of(surface.triangles[t])) continue;
    if (!is_sheet.empty()) is_sheet[kept] = is_sheet[t];
    surface.parts.of_triangle[kept] = surface.parts.of_triangle[t];
    surface.triangles[kept++] = surface.triangles[t];
  }
  surface.parts.of_triangle.resize(kept);
  surface.triangles.resize(kept);
  is_sheet.resize(std::min(is_sheet.size(), kept));
  surface.shell_of_triangle = surface.shell_of_open_edge = {};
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

/// Calls `visit(point, number of the first point, stride)` for each of the lines along an axis.
template <class Visit>
void for_each_line(const GridLines& lines, int axis, const Visit& visit) {
  const std::array<std::size_t, 3> strides{1, lines[0].size(), lines[0].size() * lines[1].size()};
  const int u = (axis + 1) % 3;
  const int v = (axis + 2) % 3;
  for (std::size_t k = 0; k < lines[v].size(); ++k) {
    for (std::size_t j = 0; j < lines[u].size(); ++j) {
      Vec3 point{};
      point[u] = lines[u][j];
      point[v] = lines[v][k];
      visit(point, j * strides[u] + k * strides[v], strides[axis]);
    }
  }
}

/// Those of the rising coordinates that lie between the two.
Range lines_between(const std::vector<Real>& lines, Real lower, Real upper) {
  Range range;
  for (const Real line : lines) {
    range.begin += line < lower ? 1 : 0;
    range.end += line <= upper ? 1 : 0;
  }
  return range;
}

/// Those of the lines across the axis `u` that may pass through a triangle, at one `place` along the axis `v`.
Range lines_through(const Triangle& triangle, const std::vector<Real>& lines, int u, int v, Real place) {
  Real lower = Bounds::far;
  Real upper = -Bounds::far;
  for (int k = 0; k < 3; ++k) {
    const Vec3& start = triangle[k];
    const Vec3 edge = triangle[(k + 1) % 3] - start;
    const Real margin = 1e-9 * (std::abs(edge[u]) + std::abs(edge[v]) + std::abs(start[u]) + std::abs(start[v]));
    const Real rise = place - start[v];
    if (rise < std::min(edge[v], 0.0) - margin || rise > std::max(edge[v], 0.0) + margin) continue;
    for (const Real aside : {-margin, margin}) {
      const Real share = edge[v] == 0 ? (aside > 0 ? 1 : 0) : std::clamp((rise + aside) / edge[v], 0.0, 1.0);
      lower = std::min(lower, start[u] + share * edge[u] - margin);
      upper = std::max(upper, start[u] + share * edge[u] + margin);
    }
  }
  return lines_between(lines, lower, upper);
}

/// Whether the triangles are not in one plane, and have a net area along z of half the box's floor or more.
bool covers_floor_unevenly(std::span<const Triangle> triangles, const Bounds& box) {
  Vec3 net{};
  Real area = 0;
  for (const Triangle& triangle : triangles) {
    const Real part = clip(triangle, box).area();
    if (part == 0 || bounds_of(triangle).upper[2] <= box.lower[2]) continue;
    net += part / norm(area_vector(triangle)) * area_vector(triangle);
    area += part;
  }
  const Vec3 size = box.upper - box.lower;
  return std::abs(net[2]) > size[0] * size[1] / 2 && area > 1.0001 * norm(net);
}

}  // namespace

TriangleSolid::TriangleSolid(Surface surface, const Bounds& box, int dimension, FluidSide fluid)
    : surface_(std::move(surface)), dimension_(dimension), fluid_(fluid) {
  if (fluid != FluidSide::both) {
    Caps caps = cap_beyond(box, surface_.rims);
    caps_ = std::move(caps.triangles);
    is_open_ = caps.leaves_rims;
    if (is_open_) is_sheet_ = find_sheets(surface_, box);
    is_short_terrain_ = dimension == 3 && caps.leaves_area > 0.5 && covers_floor_unevenly(surface_.triangles, box);
  }
  if (dimension == 2) reduce_to_section(surface_, is_sheet_);
  is_open_ &= !surface_.rims.empty();
  if (fluid != FluidSide::both) enclosed_ = surface_.bounds;
  for (const Triangle& cap : caps_) unite(bounds_of(cap), enclosed_);
  tree_ = TriangleTree(surface_.triangles, caps_);
}

void TriangleSolid::pierce_all(const Vec3& point, int axis, std::vector<Piercing>& piercings, Real lower,
                               Real upper) const {
  Bounds line{point, point};
  line.lower[axis] = lower;
  line.upper[axis] = upper;
  piercings.clear();
  tree_.for_each_meeting(line, [&](Index t) {
    if (t < std::ssize(is_sheet_) && is_sheet_[t]) return;
    const auto piercing = pierce(triangle(t), point, axis);
    if (piercing && lower <= piercing->coordinate && piercing->coordinate <= upper) piercings.push_back(*piercing);
  });
}

/// A closed surface needs only the shorter way out of its bounds: there, the rest of the line is one piercing far away.
void TriangleSolid::pierce_for_votes(const Vec3& point, int axis, Real lower, Real upper,
                                     std::vector<Piercing>& piercings) const {
  if (is_open_) return pierce_all(point, axis, piercings, -Bounds::far, Bounds::far);
  const bool looks_down = lower + upper < surface_.bounds.lower[axis] + surface_.bounds.upper[axis];
  pierce_all(point, axis, piercings, looks_down ? -Bounds::far : lower, looks_down ? upper : Bounds::far);
  Piercing rest{looks_down ? Bounds::far : -Bounds::far, 0};
  for (const Piercing& piercing : piercings) rest.step -= piercing.step;
  piercings.push_back(rest);
}

bool TriangleSolid::contains(const Vec3& point) const {
  if (!meet(enclosed_, {point, point})) return is_solid(0);
  std::vector<Piercing> piercings;
  int count = 0;
  for (int axis = 0; is_undecided(count, axis); ++axis) {
    pierce_for_votes(point, axis, point[axis], point[axis], piercings);
    count += votes(piercings, point[axis]);
  }
  return is_solid(count);
}

/// All points of a line share its piercings.
std::vector<std::uint8_t> TriangleSolid::contains_each(const GridLines& lines) const {
  std::vector<std::uint8_t> counts(lines[0].size() * lines[1].size() * lines[2].size());
  std::vector<Piercing> piercings;
  for (int axis = 0; axis < voting_axes(); ++axis) {
    for_each_line(lines, axis, [&](Vec3 point, std::size_t first, std::size_t stride) {
      bool is_pierced = false;
      for (std::size_t i = 0; i < lines[axis].size(); ++i) {
        point[axis] = lines[axis][i];
        std::uint8_t& count = counts[first + i * stride];
        if (!is_undecided(count, axis) || !meet(enclosed_, {point, point})) continue;
        if (!std::exchange(is_pierced, true))
          pierce_for_votes(point, axis, lines[axis].front(), lines[axis].back(), piercings);
        count += votes(piercings, point[axis]);
      }
    });
  }
  for (std::uint8_t& count : counts) count = is_solid(count) ? inside_flag : 0;
  return counts;
}

/// Each triangle nearby is tried against the few lines that may pass through it.
std::vector<std::uint8_t> TriangleSolid::sample(const GridLines& lines) const {
  std::vector<std::uint8_t> flags = contains_each(lines);
  const Bounds region{{lines[0].front(), lines[1].front(), lines[2].front()},
                      {lines[0].back(), lines[1].back(), lines[2].back()}};
  const Coordinates counts = as<Index>(Vec<std::size_t, 3>{lines[0].size(), lines[1].size(), lines[2].size()});
  tree_.for_each_meeting(region, [&](Index t) {
    const Bounds bounds = bounds_of(triangle(t));
    std::array<Range, 3> spanned;
    for (int axis = 0; axis < 3; ++axis)
      spanned[axis] = lines_between(lines[axis], bounds.lower[axis], bounds.upper[axis]);
    if (std::ranges::count(spanned, 0, &Range::size) > 1 || !plane_meets(triangle(t), region)) return;
    for (int axis = 0; axis < dimension_; ++axis) {
      const int u = (axis + 1) % 3;
      const int v = (axis + 2) % 3;
      Coordinates node{};
      for (node[v] = spanned[v].begin; node[v] < spanned[v].end; ++node[v]) {
        const Range row =
            spanned[u].size() > 3 ? lines_through(triangle(t), lines[u], u, v, lines[v][node[v]]) : spanned[u];
        for (node[u] = row.begin; node[u] < row.end; ++node[u]) {
          node[axis] = 0;
          const auto piercing = pierce(triangle(t), {lines[0][node[0]], lines[1][node[1]], lines[2][node[2]]}, axis);
          if (!piercing) continue;
          node[axis] = lines_between(lines[axis], piercing->coordinate, piercing->coordinate).end - 1;
          if (0 <= node[axis] && node[axis] + 1 < counts[axis])
            flags[number_of_site(node, counts)] |= crossed_flag(axis);
        }
      }
    }
  });
  return flags;
}

bool TriangleSolid::may_cut(const Bounds& region) const {
  return is_open_ ? meet(enclosed_, region) : may_touch(region);
}

bool TriangleSolid::may_touch(const Bounds& region) const {
  return tree_.any_of(
      region, [&](const Bounds& box) { return meet(box, region); },
      [&](Index t) { return plane_meets(triangle(t), region); });
}

std::optional<Real> TriangleSolid::entry(const Vec3& start, int axis, Real end) const {
  std::vector<Piercing> piercings;
  pierce_all(start, axis, piercings, std::min(start[axis], end), std::max(start[axis], end));
  if (piercings.empty()) return Solid::entry(start, axis, end);
  const auto [lowest, highest] = std::ranges::minmax(piercings, {}, &Piercing::coordinate);
  return start[axis] < end ? lowest.coordinate : highest.coordinate;
}

bool TriangleSolid::is_near(const Bounds& region, Real distance, Real tolerance) const {
  const Vec3 reach{distance, distance, distance};
  return tree_.any_of(
      {region.lower - reach, region.upper + reach},
      [&](const Bounds& box) { return squared_distance(box, region) <= square(distance); },
      [&](Index t) {
        return t < std::ssize(surface_.triangles) &&
               is_within(dimension_ == 2 ? *section_of(triangle(t)) : triangle(t), region, distance, tolerance);
      });
}

std::optional<Hit> TriangleSolid::first_hit(const Ray& ray, const Bounds& /*box*/) const {
  std::optional<Hit> first;
  Bounds path{ray.start, ray.start};
  path.include(ray.at(ray.length));
  const auto reaches = [&](const Bounds& box) {
    if (!meet(box, path)) return false;
    Real enters = 0;
    Real leaves = first ? first->distance : ray.length;
    for (int axis = 0; axis < dimension_; ++axis) {
      if (ray.direction[axis] == 0) continue;
      const Real a = (box.lower[axis] - ray.start[axis]) / ray.direction[axis];
      const Real b = (box.upper[axis] - ray.start[axis]) / ray.direction[axis];
      enters = std::max(enters, std::min(a, b));
      leaves = std::min(leaves, std::max(a, b));
    }
    return enters <= leaves + 1e-9 * ray.length;
  };
  tree_.any_of(path, reaches, [&](Index t) {
    const std::optional<Real> distance = ray_hit(triangle(t), ray.start, ray.direction);
    if (!distance || *distance < 0 || *distance > (first ? first->distance : ray.length)) return false;
    Vec3 area = area_vector(triangle(t));
    if (dimension_ == 2) area[2] = 0;
    first = {*distance, area / std::copysign(norm(area), -dot(area, ray.direction))};
    return false;
  });
  return first;
}

std::map<Index, Real> TriangleSolid::areas_in(const Bounds& region, std::span<const Index> labels) const {
  std::map<Index, Real> areas;
  tree_.for_each_meeting(region, [&](Index t) {
    if (t >= std::ssize(surface_.triangles)) return;
    const Clipped piece = clip(dimension_ == 2 ? *section_of(triangle(t)) : triangle(t), region);
    if (piece.count == 0) return;
    const Real area = dimension_ == 2 ? norm(piece.bounds().upper - piece.bounds().lower) : piece.area();
    if (area > 0) areas[labels[surface_.parts.of_triangle[t]]] += area;
  });
  return areas;
}

}  // namespace eddyline
