#include "meshes/forest/thin_parts.hpp"

#include <bit>
#include <unordered_map>

namespace eddyline {
namespace {

/// Sets of a cell's corners have a bit for each.
class Thickener {
 public:
  Thickener(const BlockFrame& frame, std::span<const NamedSolid> solids, BlockNodes& nodes)
      : frame_(frame), partitions_(frame, solids, 1), nodes_(nodes) {}

  void visit(const Coordinates& cell) {
    unsigned fluid = 0;
    unsigned crossed = 0;
    for (int k = 0; k < corners_; ++k) {
      const std::uint8_t flags = nodes_.flags_at(corner_of(cell, k));
      if ((flags & inside_flag) == 0) fluid |= 1U << k;
      crossed |= (flags & inside_flag) == 0 ? flags : 0;
    }
    if (std::popcount(fluid) < 2 || (crossed == 0 && std::popcount(fluid) > corners_ - frame_.dimension())) return;

    std::array<int, 8> group{0, 1, 2, 3, 4, 5, 6, 7};  // Corners that uncrossed edges join have the same.
    for_pairs(fluid, 1, [&](int j, int k) {
      const int axis = std::countr_zero(static_cast<unsigned>(j ^ k));
      if ((nodes_.flags_at(corner_of(cell, j)) & crossed_flag(axis)) == 0)
        std::ranges::replace(group, int{group[k]}, int{group[j]});
    });
    for (int steps = 1; steps <= frame_.dimension(); ++steps) {
      for_pairs(fluid, steps, [&](int j, int k) {
        if (group[j] == group[k]) return;
        const std::optional<std::array<WallHit, 2>>& walls = partition(corner_of(cell, j), corner_of(cell, k));
        if (!walls) return;
        const int nearer = (*walls)[0].distance < 1.001 * (*walls)[1].distance ? 0 : 1;  // Round-off breaks no tie.
        fluid &= ~(1U << (nearer == 0 ? j : k));
        nodes_.thicken(corner_of(cell, nearer == 0 ? j : k), (*walls)[nearer].solid);
      });
    }
  }

 private:
  /// The corners that are so many edges apart, and still among `corners` when their turn comes.
  template <class Visit>
  void for_pairs(const unsigned& corners, int steps, const Visit& visit) const {
    for (int j = 0; j < corners_; ++j) {
      for (int k = j + 1; k < corners_; ++k) {
        if (std::popcount(static_cast<unsigned>(j ^ k)) == steps && (corners >> j & corners >> k & 1) != 0) visit(j, k);
      }
    }
  }

  /// Cells share their edges and the diagonals of their faces.
  const std::optional<std::array<WallHit, 2>>& partition(const Coordinates& a, const Coordinates& b) {
    const auto [entry, is_new] = known_.try_emplace(nodes_.rim_number(a) << 16 | nodes_.rim_number(b));
    if (is_new) entry->second = partitions_.between(a, b);
    return entry->second;
  }

  const BlockFrame& frame_;
  Partitions partitions_;
  BlockNodes& nodes_;
  int corners_ = 1 << frame_.dimension();
  std::unordered_map<Index, std::optional<std::array<WallHit, 2>>> known_;
};

}  // namespace

std::optional<WallHit> first_wall(const BlockFrame& frame, std::span<const NamedSolid> solids, const Ray& ray,
                                  std::span<const Index> chosen) {
  std::optional<WallHit> first;
  for (Index k = 0; k < (chosen.empty() ? std::ssize(solids) : std::ssize(chosen)); ++k) {
    const Index solid = chosen.empty() ? k : chosen[k];
    const std::optional<Hit> hit = solids[solid].shape->first_hit(ray, frame.box());
    if (hit && (!first || hit->distance < first->distance)) first = WallHit{*hit, solid};
  }
  return first;
}

Partitions::Partitions(const BlockFrame& frame, std::span<const NamedSolid> solids, int margin)
    : frame_(frame), solids_(solids) {
  const Bounds reach = frame.bounds(margin + 1.1);  // A way round leads one cell farther.
  for (Index solid = 0; solid < std::ssize(solids); ++solid) {
    if (solids[solid].shape->may_touch(reach)) near_.push_back(solid);
  }
}

std::optional<WallHit> Partitions::wall_between(const Coordinates& from, const Coordinates& to) const {
  const Vec3 start = frame_.probe(from, 0);
  const Vec3 way = frame_.probe(to, 0) - start;
  return norm(way) > 0 && !near_.empty() ? first_wall(frame_, solids_, {start, way / norm(way), norm(way)}, near_)
                                         : std::nullopt;
}

/// Along edges that cross no surface, at most one cell beyond the two nodes.
bool Partitions::has_way_round(const Coordinates& a, const Coordinates& b) const {
  Coordinates first{};
  Coordinates counts{1, 1, 1};
  for (int axis = 0; axis < frame_.dimension(); ++axis) {
    first[axis] = std::min(a[axis], b[axis]) - 1;
    counts[axis] = std::abs(a[axis] - b[axis]) + 3;
  }
  std::vector<bool> is_reached(static_cast<std::size_t>(counts[0]) * counts[1] * counts[2]);
  is_reached[number_of_site(a - first, counts)] = true;
  std::vector<Coordinates> reached{a - first};
  for (std::size_t k = 0; k < reached.size(); ++k) {
    for (int side = 0; side < 2 * frame_.dimension(); ++side) {
      const Coordinates next = reached[k] + direction_of(side);
      if (next[axis_of(side)] < 0 || next[axis_of(side)] == counts[axis_of(side)] ||
          is_reached[number_of_site(next, counts)] || wall_between(first + reached[k], first + next))
        continue;
      if (number_of_site(next, counts) == number_of_site(b - first, counts)) return true;
      is_reached[number_of_site(next, counts)] = true;
      reached.push_back(next);
    }
  }
  return false;
}

std::optional<std::array<WallHit, 2>> Partitions::between(const Coordinates& a, const Coordinates& b) const {
  const std::optional<WallHit> from_a = wall_between(a, b);
  if (!from_a) return std::nullopt;
  const std::optional<WallHit> from_b = wall_between(b, a);
  if (!from_b || (!face_each_other(from_a->normal, from_b->normal) && has_way_round(a, b))) return std::nullopt;
  return std::array{*from_a, *from_b};
}

void thicken_thin_parts(const BlockFrame& frame, std::span<const NamedSolid> solids, BlockNodes& nodes) {
  Thickener thickener(frame, solids, nodes);
  for_each_site(cube_of(leaf_width + 2, frame.dimension()), [&](const Coordinates& site) {
    const Coordinates cell = site - rim_of(frame.dimension());
    if (frame.is_in_box(cell)) thickener.visit(cell);
  });
}

}  // namespace eddyline
