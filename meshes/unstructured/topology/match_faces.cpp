#include "meshes/unstructured/topology/match_faces.hpp"

#include <fmt/core.h>

#include <limits>

#include <atomic>
#include "core/error.hpp"
#include "core/parallel/threaded_lists.hpp"

namespace eddyline {
namespace {

/// A side or a named face, in the bucket of its smallest point.
struct Entry {
  std::uint64_t key;  ///< The fingerprint of the points; its lowest bit says instead which way they turn.
  Index number;       ///< Named faces are numbered after the sides.

  std::uint64_t face() const { return key >> 1U; }
  int turn() const { return static_cast<int>(key & 1U); }
};

Entry entry_for(std::span<const Index> face, std::size_t smallest, Index number) {
  const Index next = face[smallest + 1 == face.size() ? 0 : smallest + 1];
  const Index previous = face[(smallest == 0 ? face.size() : smallest) - 1];
  const bool turn = face.size() == 2 ? smallest == 0 : next < previous;
  return {fingerprint(face) << 1U | static_cast<std::uint64_t>(turn), number};
}

/// Calls `visit(points, number)` for each, on all threads.
template <class Visit>
void for_each_side_and_named_face(const MeshParts& parts, const std::vector<Offset>& first_sides, const Visit& visit) {
  const Sides sides(parts);
  parallel_for(sides.cell_count(), [&](Index cell) {
    auto number = static_cast<Index>(first_sides[cell]);
    sides.of(cell, [&](std::span<const Index> face) { visit(face, number++); });
  });
  parallel_for(parts.named_faces.size(),
               [&](Index named) { visit(parts.named_faces[named], static_cast<Index>(first_sides.back()) + named); });
}

/// A counting sort by smallest point. The order within a bucket is left to the threads.
Ragged<Entry> fill_buckets(const MeshParts& parts, const std::vector<Offset>& first_sides) {
  Ragged<Entry> buckets;
  buckets.start.assign(parts.points.size() + 1, 0);
  const auto add = [&, is_shared = thread_count() > 1](Index point, Offset step) {
    Offset& start = buckets.start[point];
    return is_shared ? std::atomic_ref(start) += step : start += step;
  };
  for_each_side_and_named_face(parts, first_sides,
                               [&](std::span<const Index> face, Index /*number*/) { add(std::ranges::min(face), 1); });
  std::partial_sum(buckets.start.begin(), buckets.start.end(), buckets.start.begin());
  assign_on_threads(buckets.values, buckets.start.back());
  for_each_side_and_named_face(parts, first_sides, [&](std::span<const Index> face, Index number) {
    const std::size_t smallest = std::ranges::min_element(face) - face.begin();
    buckets.values[add(face[smallest], -1)] = entry_for(face, smallest, number);
  });
  return buckets;
}

FaceMatches no_matches(const MeshParts& parts) {
  const Sides sides(parts);
  FaceMatches matches;
  matches.opposite.start = starts_of(sides.cell_count(), [&](Index cell) {
    int count = 0;
    sides.of(cell, [&](std::span<const Index> /*face*/) { ++count; });
    return count;
  });
  if (const Offset faces = matches.opposite.start.back() + parts.named_faces.size();
      faces > std::numeric_limits<Index>::max()) {
    throw InputError({}, fmt::format("the cells have {} faces in all, too many for 32-bit numbers", faces));
  }
  assign_on_threads(matches.opposite.values, matches.opposite.start.back(), no_index);
  matches.named_side.assign(parts.named_faces.size(), no_index);
  return matches;
}

[[noreturn]] void refuse_overlap(const MeshParts& parts, const FaceMatches& matches, Index side, Index other) {
  const auto describe = [&](Index s) {
    const std::vector<Offset>& start = matches.opposite.start;
    return parts.describe_cell(static_cast<Index>(std::ranges::upper_bound(start, s) - start.begin()) - 1);
  };
  throw InputError({},
                   fmt::format("{} overlaps {}: the mesh is tangled there", describe(std::max(side, other)),
                               describe(std::min(side, other))),
                   "look for a cell that is inside out or listed twice");
}

/// Records what the entries of one face say.
void join(const MeshParts& parts, std::span<const Entry> entries, FaceMatches& matches) {
  const auto side_count = static_cast<Index>(matches.opposite.values.size());
  std::array<Index, 2> side{no_index, no_index};  // By turn.
  for (const Entry& entry : entries) {
    if (entry.number >= side_count) continue;
    if (side[entry.turn()] != no_index) refuse_overlap(parts, matches, entry.number, side[entry.turn()]);
    side[entry.turn()] = entry.number;
  }

  bool is_baffle = false;
  for (const Entry& entry : entries) {
    if (entry.number < side_count) continue;
    matches.named_side[entry.number - side_count] =
        side[side[entry.turn()] != no_index ? entry.turn() : 1 - entry.turn()];
    is_baffle = parts.inner_faces == MeshParts::InnerFaces::are_baffles;
  }
  if (is_baffle || side[0] == no_index || side[1] == no_index) return;
  matches.opposite.values[side[0]] = side[1];
  matches.opposite.values[side[1]] = side[0];
}

}  // namespace

Sides::Sides(const MeshParts& parts) : parts_(parts), polyhedra_(parts.polyhedra.empty() ? 0 : cell_count()) {
  auto next = parts.polyhedra.begin();
  for (std::size_t cell = 0; cell < polyhedra_.size(); ++cell) {
    if (parts.cell_shape[cell] == CellShape::polyhedron) polyhedra_[cell] = *next++;
  }
}

FaceMatches match_faces(const MeshParts& parts) {
  FaceMatches matches = no_matches(parts);
  Ragged<Entry> buckets = fill_buckets(parts, matches.opposite.start);
  parallel_for(buckets.size(), [&](Index point) {
    const std::span<Entry> bucket = buckets[point];
    std::sort(bucket.begin(), bucket.end(), [](const Entry& a, const Entry& b) { return a.key < b.key; });
    for (auto first = bucket.begin(); first != bucket.end();) {
      const auto last =
          std::find_if(first, bucket.end(), [&](const Entry& entry) { return entry.face() != first->face(); });
      join(parts, {first, last}, matches);
      first = last;
    }
  });
  return matches;
}

}  // namespace eddyline
