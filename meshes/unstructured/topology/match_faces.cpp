#include "meshes/unstructured/topology/match_faces.hpp"

#include <fmt/core.h>

#include <limits>

#include "core/error.hpp"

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

template <class Visit>
void for_each_side_and_named_face(const MeshParts& parts, Visit&& visit) {
  for_each_side(parts, [&](Index, std::span<const Index> face) { visit(face); });
  for (Index named = 0; named < parts.named_faces.size(); ++named) visit(parts.named_faces[named]);
}

/// A counting sort by smallest point.
Ragged<Entry> fill_buckets(const MeshParts& parts) {
  Ragged<Entry> buckets;
  buckets.start.assign(parts.points.size() + 1, 0);
  for_each_side_and_named_face(parts, [&](std::span<const Index> face) { ++buckets.start[std::ranges::min(face)]; });
  std::partial_sum(buckets.start.begin(), buckets.start.end(), buckets.start.begin());
  if (buckets.start.back() > std::numeric_limits<Index>::max()) {
    throw InputError({},
                     fmt::format("the cells have {} faces in all, too many for 32-bit numbers", buckets.start.back()));
  }
  buckets.values.resize(buckets.start.back());
  Index number = 0;
  for_each_side_and_named_face(parts, [&](std::span<const Index> face) {
    const std::size_t smallest = std::ranges::min_element(face) - face.begin();
    buckets.values[--buckets.start[face[smallest]]] = entry_for(face, smallest, number++);
  });
  return buckets;
}

FaceMatches no_matches(const MeshParts& parts) {
  FaceMatches matches;
  std::vector<Offset>& start = matches.opposite.start;
  start.assign(parts.cell_shape.size() + 1, 0);
  for_each_side(parts, [&](Index cell, std::span<const Index>) { ++start[cell + 1]; });
  std::partial_sum(start.begin(), start.end(), start.begin());
  matches.opposite.values.assign(start.back(), no_index);
  matches.named_side.assign(parts.named_faces.size(), no_index);
  return matches;
}

[[noreturn]] void refuse_overlap(const MeshParts& parts, const FaceMatches& matches, Index side, Index other) {
  const auto describe = [&](Index s) {
    const std::vector<Offset>& start = matches.opposite.start;
    return parts.describe_cell(static_cast<Index>(std::ranges::upper_bound(start, s) - start.begin()) - 1);
  };
  throw InputError({}, fmt::format("{} overlaps {}: the mesh is tangled there", describe(side), describe(other)),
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

FaceMatches match_faces(const MeshParts& parts) {
  Ragged<Entry> buckets = fill_buckets(parts);
  FaceMatches matches = no_matches(parts);
  for (Index point = 0; point < buckets.size(); ++point) {
    const std::span<Entry> bucket = buckets[point];
    std::sort(bucket.begin(), bucket.end(), [](const Entry& a, const Entry& b) { return a.key < b.key; });
    for (auto first = bucket.begin(); first != bucket.end();) {
      const auto last =
          std::find_if(first, bucket.end(), [&](const Entry& entry) { return entry.face() != first->face(); });
      join(parts, {first, last}, matches);
      first = last;
    }
  }
  return matches;
}

}  // namespace eddyline
