#include "meshes/solids/surface.hpp"

#include <utility>

#include <atomic>
#include <bit>
#include <cstdint>
#include "core/disjoint_sets.hpp"
#include "core/parallel/threaded_lists.hpp"
#include "meshes/unstructured/box_tree.hpp"

namespace eddyline {
namespace {

/// An edge as one triangle has it.
struct HalfEdge {
  std::pair<Index, Index> points;  ///< The lower number first.
  Index triangle = 0;
  std::int8_t corner = 0;  ///< Where it starts.
  bool rises = false;      ///< Whether it starts at the first point.
};

std::uint64_t hash_of(const Vec3& point) {
  std::uint64_t hash = 0;
  for (const Real x : point.component)
    hash = (std::rotl(hash, 29) ^ std::bit_cast<std::uint64_t>(x + 0.0)) * 0x9e3779b97f4a7c15U;
  return (hash ^ hash >> 32U) * 0x9e3779b97f4a7c15U;
}

/// For corner `3 triangle + k`, a number that equal corners share. The numbers rise with x, then y, then z.
std::vector<Index> number_points(const std::vector<Triangle>& triangles) {
  const auto corners = static_cast<Index>(3 * triangles.size());
  const auto point_of = [&](Index corner) { return std::to_array(triangles[corner / 3][corner % 3].component); };
  const int bits = std::bit_width(2 * triangles.size() + corners);
  std::vector<Index> table(std::size_t{1} << bits, no_index);  // Of a corner for each point, with open addressing.
  std::vector<Index> slots(corners);
  const auto enter = [&](Index corner) {
    for (std::size_t slot = hash_of(triangles[corner / 3][corner % 3]) >> (64 - bits);;
         slot = (slot + 1) & (table.size() - 1)) {
      const std::atomic_ref<Index> entry(table[slot]);
      Index found = entry.load(std::memory_order_relaxed);
      if ((found == no_index && entry.compare_exchange_strong(found, corner)) || point_of(found) == point_of(corner)) {
        slots[corner] = static_cast<Index>(slot);
        return;
      }
    }
  };
  parallel_for(corners, enter, 4096);

  using Point = std::pair<std::array<Real, 3>, Index>;
  std::vector<Point> points =
      collect<Point>(static_cast<Index>(table.size()), [&](Index slot, std::vector<Point>& found) {
        if (table[slot] != no_index) found.emplace_back(point_of(table[slot]), slot);
      });
  parallel_sort(points);
  parallel_for(static_cast<Index>(points.size()), [&](Index number) { table[points[number].second] = number; });
  parallel_for(corners, [&](Index corner) { slots[corner] = table[slots[corner]]; });
  return slots;
}

/// One list for each edge. A triangle with two equal corners has no edges.
Ragged<HalfEdge> edges_of(const std::vector<Triangle>& triangles) {
  const std::vector<Index> numbers = number_points(triangles);
  const auto half_edge = [&](Index corner) {
    const Index next = corner % 3 == 2 ? corner - 2 : corner + 1;
    return HalfEdge{std::minmax(numbers[corner], numbers[next]), corner / 3, static_cast<std::int8_t>(corner % 3),
                    numbers[corner] < numbers[next]};
  };
  std::vector<Index> corners;
  corners.reserve(numbers.size());
  for (Index first = 0; first < std::ssize(numbers); first += 3) {
    const Index* points = &numbers[first];
    if (points[0] != points[1] && points[1] != points[2] && points[2] != points[0])
      corners.insert(corners.end(), {first, first + 1, first + 2});
  }
  const Ragged<Index> by_point = group_by(corners, numbers.empty() ? 0 : std::ranges::max(numbers) + 1,
                                          [&](Index corner) { return half_edge(corner).points.first; });
  Ragged<HalfEdge> edges{
      .values = tabulate(static_cast<Index>(corners.size()), [&](Index k) { return half_edge(by_point.values[k]); })};
  const auto push_starts = [&](Index point, std::vector<Offset>& starts) {
    const std::span<HalfEdge> around = std::span(edges.values).subspan(by_point.start[point], by_point.length(point));
    std::ranges::sort(around, {}, [](const HalfEdge& half) { return std::pair(half.points.second, half.triangle); });
    for (Offset k = 0; k < std::ssize(around); ++k) {
      if (k == 0 || around[k].points != around[k - 1].points) starts.push_back(by_point.start[point] + k);
    }
  };
  edges.start = collect<Offset>(by_point.size(), push_starts);
  edges.start.push_back(std::ssize(edges.values));
  return edges;
}

/// Triangles joined by the edges that have exactly two.
struct Shell {
  std::vector<Index> triangles;
  Bounds bounds;
  Real volume = 0;
  bool is_closed = true;
};

/// Six times the volume of the tetrahedron with a fourth corner.
Real cone(const Triangle& triangle, const Vec3& apex) { return 2 * dot(area_vector(triangle), triangle[0] - apex); }

/// Gives each triangle a `sense` of 1 or -1, so that those of a shell agree and the greater area keeps its own.
std::vector<Shell> find_shells(const std::vector<Triangle>& triangles, const Ragged<HalfEdge>& edges,
                               std::vector<int>& sense) {
  struct Link {
    Index triangle = no_index;
    int sense = 1;
  };
  std::vector<std::array<Link, 3>> links(triangles.size());
  parallel_for(edges.size(), [&](Index e) {
    for (int k = 0; edges.length(e) == 2 && k < 2; ++k) {
      const HalfEdge& own = edges[e][k];
      const HalfEdge& other = edges[e][1 - k];
      links[own.triangle][own.corner] = {other.triangle, own.rises != other.rises ? 1 : -1};
    }
  });

  std::vector<Shell> shells;
  sense.assign(triangles.size(), 0);
  for (Index seed = 0; seed < std::ssize(triangles); ++seed) {
    if (sense[seed] != 0) continue;
    Shell& shell = shells.emplace_back();
    shell.triangles = {seed};
    sense[seed] = 1;
    Real agreeing_area = 0;
    for (std::size_t next = 0; next < shell.triangles.size(); ++next) {
      const Index t = shell.triangles[next];
      unite(bounds_of(triangles[t]), shell.bounds);
      agreeing_area += sense[t] * norm(area_vector(triangles[t]));
      shell.volume += sense[t] * cone(triangles[t], triangles[seed][0]) / 6;
      for (const Link& link : links[t]) {
        shell.is_closed &= link.triangle != no_index;
        if (link.triangle == no_index || sense[link.triangle] != 0) continue;
        sense[link.triangle] = sense[t] * link.sense;
        shell.triangles.push_back(link.triangle);
      }
    }
    if (agreeing_area >= 0) continue;
    for (const Index t : shell.triangles) sense[t] *= -1;
    shell.volume *= -1;
  }
  return shells;
}

/// A shell turns if the largest one whose bounds enclose it, perhaps itself, is closed and inside out.
void turn_outwards(const std::vector<Shell>& shells, std::vector<int>& sense) {
  const auto is_inside_out = [](const Shell& shell) { return shell.is_closed && shell.volume < 0; };
  if (std::ranges::none_of(shells, is_inside_out)) return;
  std::vector<Bounds> bounds(shells.size());
  std::ranges::transform(shells, bounds.begin(), &Shell::bounds);
  const BoxTree tree(bounds);
  for (const Shell& shell : shells) {
    const Shell* largest = &shell;
    tree.for_each_meeting(shell.bounds, [&](Index other) {
      if (encloses(bounds[other], shell.bounds) && std::abs(shells[other].volume) > std::abs(largest->volume)) {
        largest = &shells[other];
      }
    });
    if (!is_inside_out(*largest)) continue;
    for (const Index t : shell.triangles) sense[t] *= -1;
  }
}

/// Finds the sets of triangles that edges of any kind join.
void number_shells(std::size_t triangle_count, const Ragged<HalfEdge>& edges, Surface& surface) {
  DisjointSets shells(static_cast<Index>(triangle_count));
  auto count = static_cast<Index>(edges.values.size() / 3);
  for (Index e = 0; e < edges.size(); ++e) {
    for (const HalfEdge& half : edges[e]) count -= shells.join(edges[e][0].triangle, half.triangle) ? 1 : 0;
  }
  surface.shells = count;
  surface.shell_of_triangle.resize(triangle_count);
  for (Index t = 0; t < std::ssize(surface.shell_of_triangle); ++t) surface.shell_of_triangle[t] = shells.of(t);
}

/// Gauss's theorem gives the volume once for each axis. A flat hole across one axis spoils only that one, so the median
/// is taken, and trusted if a second agrees with it.
void measure(Surface& surface) {
  Bounds around = surface.rims.empty() ? surface.bounds : Bounds();
  for (const Surface::Edge& edge : surface.rims) around.include(edge[0]);
  const Vec3 origin = 0.5 * (around.lower + around.upper);
  std::array<Real, 3> volumes{};
  for (const Triangle& triangle : surface.triangles) {
    const Vec3 area = area_vector(triangle);
    const Vec3 centre = (triangle[0] + triangle[1] + triangle[2]) / 3 - origin;
    surface.area += norm(area);
    for (int axis = 0; axis < 3; ++axis) volumes[axis] += centre[axis] * area[axis];
  }
  std::ranges::sort(volumes);
  surface.volume = std::abs(volumes[1]);
  const Real doubt = std::min(volumes[1] - volumes[0], volumes[2] - volumes[1]) + 1e-12 * std::pow(surface.area, 1.5);
  surface.has_volume = surface.rims.empty() || doubt < 0.01 * surface.volume;
}

}  // namespace

Surface make_surface(std::vector<Triangle> triangles, SurfaceParts parts) {
  const Ragged<HalfEdge> edges = edges_of(triangles);
  std::vector<int> sense;
  Surface surface;
  const auto orient_or_number = [&](Index task) {
    task == 0 ? turn_outwards(find_shells(triangles, edges, sense), sense)
              : number_shells(triangles.size(), edges, surface);
  };
  parallel_for(2, orient_or_number, 1);

  for (Index e = 0; e < edges.size(); ++e) {
    int balance = 0;
    for (const HalfEdge& half : edges[e]) balance += half.rises ? sense[half.triangle] : -sense[half.triangle];
    if (balance == 0 && edges.length(e) == 2) continue;
    const HalfEdge& first = edges[e][0];
    const Surface::Edge edge{triangles[first.triangle][first.corner],
                             triangles[first.triangle][(first.corner + 1) % 3]};
    surface.rims.insert(surface.rims.end(), std::abs(balance),
                        (balance > 0) == first.rises ? edge : Surface::Edge{edge[1], edge[0]});
    if (edges.length(e) == 1) {
      surface.open_edges.push_back(edge);
      surface.shell_of_open_edge.push_back(surface.shell_of_triangle[first.triangle]);
    }
    if (edges.length(e) > 2) ++surface.crowded_edges;
  }

  for (std::size_t t = 0; t < triangles.size(); ++t) {
    unite(bounds_of(triangles[t]), surface.bounds);
    if (sense[t] > 0) continue;
    std::swap(triangles[t][1], triangles[t][2]);
    ++surface.turned_triangles;
  }
  surface.triangles = std::move(triangles);
  surface.parts = std::move(parts);
  measure(surface);
  return surface;
}

}  // namespace eddyline
