#include "drivers/estimate/rank_share.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace eddyline {
namespace {

/// Each prime factor of `ranks`, the largest first, cuts the axis along which the parts are longest.
Vec3 parts_along_axes(const StepCounts& counts, int ranks) {
  std::vector<int> primes;
  for (int factor = 2; ranks > 1; ++factor) {
    for (; ranks % factor == 0; ranks /= factor) primes.insert(primes.begin(), factor);
  }
  Vec3 parts{1, 1, 1};
  for (const int prime : primes) {
    int longest = 0;
    for (int axis = 1; axis < counts.dimension; ++axis) {
      if (counts.proportions[axis] / parts[axis] > counts.proportions[longest] / parts[longest]) longest = axis;
    }
    parts[longest] *= prime;
  }
  return parts;
}

}  // namespace

RankShare rank_share(const StepCounts& counts, double rows, int ranks) {
  const Vec3 parts = parts_along_axes(counts, ranks);
  const Vec3 shape = counts.proportions;
  const double scale = std::pow(rows / (shape[0] * shape[1] * shape[2]), 1.0 / counts.dimension);
  RankShare part{.rows = rows / ranks};
  for (int axis = 0; axis < counts.dimension; ++axis) {
    const double length = std::max(1.0, scale * shape[axis] / parts[axis]);
    const double neighbours = std::min(parts[axis] - 1, 2.0);
    const double cut_sides = counts.periodic[axis] && neighbours > 0 ? 2 : neighbours;
    part.neighbours += neighbours;
    part.ghosts += cut_sides * part.rows / length;
    part.inner_share *= std::max(0.0, 1 - cut_sides / length);
  }
  return part;
}

std::optional<RankShare> curve_share(const StepCounts& counts, int ranks) {
  if (!counts.leaf_neighbours) return {};
  const Ragged<Index>& neighbours = *counts.leaf_neighbours;
  const auto leaves = static_cast<Offset>(neighbours.start.size()) - 1;
  if (leaves < (Offset{ranks} << counts.dimension)) return {};
  const auto rank_of = [&](Offset leaf) { return ((leaf + 1) * ranks - 1) / leaves; };
  RankShare most{.rows = static_cast<double>(leaves) / ranks};
  for (Offset rank = 0, leaf = 0; rank < ranks; ++rank) {
    std::set<Offset> other_ranks;
    double cut_sides = 0;
    double inner = 0;
    const Offset first = leaf;
    for (; rank_of(leaf) == rank; ++leaf) {
      const double before = cut_sides;
      for (const Index other : neighbours[static_cast<Index>(leaf)]) {
        if (rank_of(other) == rank) continue;
        other_ranks.insert(rank_of(other));
        ++cut_sides;
      }
      inner += cut_sides == before ? 1 : 0;
    }
    if (cut_sides > most.ghosts)
      most = {most.rows, cut_sides, static_cast<double>(other_ranks.size()), inner / static_cast<double>(leaf - first)};
  }
  return most;
}

RankShare refined_share(RankShare share, double rows, int ranks, int dimension) {
  const double refinement = std::pow(rows / ranks / share.rows, 1.0 / dimension);
  return {rows / ranks, share.ghosts * std::pow(refinement, dimension - 1), share.neighbours,
          std::max(0.0, 1 - (1 - share.inner_share) / refinement)};
}

}  // namespace eddyline
