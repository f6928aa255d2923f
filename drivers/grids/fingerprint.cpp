#include "drivers/grids/fingerprint.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "core/parallel/threaded_lists.hpp"
#include "drivers/io/checksum.hpp"
#include "meshes/unstructured/geometry.hpp"

namespace eddyline {
namespace {

/// In the geometry of a block grid, after the longest side and the two corners.
constexpr std::size_t first_cut_sum = 7;
/// After those sums, graded blocks have the `spread_of` each axis.
constexpr std::size_t first_spread = 10;

/// The mean distance of the lines from the middle, which grows with the grading.
Real spread_of(std::span<const Real> lines) {
  Real mean = 0;
  for (const Real x : lines) mean += std::abs(x - (lines.front() + lines.back()) / 2) / static_cast<Real>(lines.size());
  return mean;
}

Real random_sign(std::uint64_t i) { return scramble(i) % 2 == 0 ? 1 : -1; }

std::uint64_t topology_of(const BlockGrid& grid, const Communicator& communicator) {
  const Forest& forest = grid.forest;
  std::vector<Index> numbers{forest.dimension()};
  for (int axis = 0; axis < forest.dimension(); ++axis) {
    numbers.insert(numbers.end(), {forest.box().cells[axis], forest.box().periodic[axis] ? 1 : 0});
  }
  std::uint64_t own = 0;
  for (const Index k : grid.part.leaves) {
    const Leaf& leaf = forest.leaves()[k];
    const std::array words{leaf.level, leaf.position[0], leaf.position[1], leaf.position[2]};
    own += checksum<Index>(words, std::ssize(numbers) + std::ssize(words) * grid.part.numbers[k]);
  }
  return checksum<Index>(numbers) + joint_checksum(own, communicator);
}

/// Of this rank's leaves. The signs follow the forest's numbers, which do not depend on the ranks.
Vec3 sum_of_cuts(const BlockGrid& grid) {
  Vec3 sum{};
  for (Index i = 0; i < grid.part.leaf_count(); ++i) {
    if (!grid.cuts[i]) continue;
    const Index leaf = grid.part.leaves[i];
    const Vec3 h = grid.forest.cell_size(grid.forest.leaves()[leaf].level);
    for (int axis = 0; axis < grid.forest.dimension(); ++axis) {
      std::uint64_t face = scramble(grid.part.numbers[leaf]);
      for (const Real open : grid.cuts[i]->apertures[axis]) sum[axis] += random_sign(face++) * (1 - open) * h[axis];
    }
  }
  return sum;
}

}  // namespace

Fingerprint fingerprint_of(const MeshShare& share, const Communicator& communicator) {
  const Mesh& mesh = share.mesh;
  struct Sums {
    std::uint64_t topology = 0;
    Vec3 centres{};
  };
  const auto add_cell = [&](Index cell, Sums& sums) {
    if (!share.owns(cell)) return;
    std::uint64_t hash = scramble(share.numbers[cell]) + static_cast<std::uint64_t>(mesh.cell_shape[cell]);
    for (const Index face : mesh.cell_faces[cell]) {
      const Index other = mesh.across(cell, face);
      hash = scramble(hash) + (other == no_index ? no_index : share.numbers[other]);
    }
    sums.topology += scramble(hash);
    sums.centres += random_sign(share.numbers[cell]) * mesh.cell_centre[cell];
  };
  std::uint64_t topology = 0;
  Vec3 sum{};
  for (const Sums& part : in_parts<Sums>(mesh.cell_count(), add_cell)) {
    topology += part.topology;
    sum += part.centres;
  }
  communicator.sum(sum.component);
  sum = sum / std::sqrt(static_cast<Real>(share.total_cells));
  return {static_cast<std::uint64_t>(share.total_cells),
          joint_checksum(topology, communicator),
          {bounds_of(share, communicator).longest_side(), sum[0], sum[1], sum[2]}};
}

Fingerprint fingerprint_of(const BlockGrid& grid, const Communicator& communicator) {
  const Forest& forest = grid.forest;
  Bounds box{.lower = {}, .upper = {}};
  for (int axis = 0; axis < forest.dimension(); ++axis) {
    box.lower[axis] = forest.box().lower[axis];
    box.upper[axis] = forest.box().upper[axis];
  }
  Vec3 cuts = sum_of_cuts(grid) / std::sqrt(static_cast<Real>(grid.part.total_leaves));
  communicator.sum(cuts.component);

  std::vector<Real> geometry{box.longest_side()};
  for (const Vec3& x : {box.lower, box.upper, cuts}) geometry.insert(geometry.end(), {x[0], x[1], x[2]});
  for (int axis = 0; axis < 3 && forest.box().is_graded(); ++axis)
    geometry.push_back(spread_of(forest.grading().lines(axis)));
  return {static_cast<std::uint64_t>(grid.part.total_leaves * forest.cells_per_leaf()), topology_of(grid, communicator),
          geometry};
}

std::optional<std::string> find_difference(const Fingerprint& saved, const Fingerprint& present) {
  if (saved.cells != present.cells) return fmt::format("it has {} cells, not {}", saved.cells, present.cells);
  if (saved.geometry.size() != present.geometry.size()) {
    const bool are_blocks = std::min(saved.geometry.size(), present.geometry.size()) >= first_spread;
    return are_blocks ? "one is graded, and the other is not" : "one is a block grid, and the other is not";
  }
  if (saved.topology != present.topology) return "its cells are numbered or joined differently";
  for (std::size_t i = 0; i < present.geometry.size(); ++i) {
    const Real difference = std::abs(saved.geometry[i] - present.geometry[i]) / present.geometry.front();
    if (i < first_cut_sum && !(difference <= 1e-9)) return "its points lie elsewhere";
    if (i >= first_spread && !(difference <= 1e-9)) return "its cells are graded differently";
    // A formula's surface is found by bisection, whose last step round-off may tip.
    if (!(difference <= 1e-7)) return "its solids cut the cells differently";
  }
  return std::nullopt;
}

}  // namespace eddyline
