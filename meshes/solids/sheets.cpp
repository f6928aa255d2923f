#include "meshes/solids/sheets.hpp"

#include "meshes/solids/triangle_tree.hpp"

namespace eddyline {
namespace {

/// A shallow shell has this share of its area in projection, as a quarter of a cylinder has.
constexpr Real shallow_share = 0.88;
/// As a share of a shell's size, the widest crack between it and its neighbours in a body.
constexpr Real widest_crack = 0.02;

struct ShellMeasures {
  Vec3 net_area{};
  Real area = 0;
  Bounds bounds;
  Real free_length = 0;
  Real joined_length = 0;

  bool is_shallow() const { return norm(net_area) > shallow_share * area; }
  /// A face with one free edge and one joined, as in 2D, belongs to a body.
  bool is_sheet() const { return free_length > 1.2 * joined_length; }
};

}  // namespace

std::vector<bool> find_sheets(const Surface& surface, const Bounds& box) {
  if (surface.open_edges.empty() || surface.shells == 1) return {};
  std::vector<ShellMeasures> shells(surface.triangles.size());
  for (std::size_t t = 0; t < surface.triangles.size(); ++t) {
    ShellMeasures& shell = shells[surface.shell_of_triangle[t]];
    shell.net_area += area_vector(surface.triangles[t]);
    shell.area += norm(area_vector(surface.triangles[t]));
    unite(bounds_of(surface.triangles[t]), shell.bounds);
  }

  const Vec3 margin = 0.002 * (box.upper - box.lower);
  std::optional<TriangleTree> tree;
  for (std::size_t e = 0; e < surface.open_edges.size(); ++e) {
    const Index own = surface.shell_of_open_edge[e];
    ShellMeasures& shell = shells[own];
    if (!shell.is_shallow()) continue;
    const auto& [a, b] = surface.open_edges[e];
    const Clipped piece = clip({a, b, b}, {box.lower + margin, box.upper - margin});
    if (piece.count == 0) continue;
    if (!tree) tree.emplace(surface.triangles, std::span<const Triangle>());
    const Bounds ends = piece.bounds();
    const Vec3 middle = 0.5 * (ends.lower + ends.upper);
    const Real crack = widest_crack * std::min(norm(shell.bounds.upper - shell.bounds.lower), box.longest_side());
    const Bounds point{middle, middle};
    const bool is_joined = tree->any_of(
        {middle - Vec3{crack, crack, crack}, middle + Vec3{crack, crack, crack}},
        [&](const Bounds& bounds) { return squared_distance(bounds, point) <= square(crack); },
        [&](Index t) {
          return surface.shell_of_triangle[t] != own && is_within(surface.triangles[t], point, crack / 2, crack / 2);
        });
    (is_joined ? shell.joined_length : shell.free_length) += norm(ends.upper - ends.lower);
  }
  if (std::ranges::none_of(shells, &ShellMeasures::is_sheet)) return {};
  std::vector<bool> is_sheet(surface.triangles.size());
  for (std::size_t t = 0; t < is_sheet.size(); ++t) is_sheet[t] = shells[surface.shell_of_triangle[t]].is_sheet();
  return is_sheet;
}

}  // namespace eddyline
