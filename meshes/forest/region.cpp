#include "meshes/forest/region.hpp"

#include "core/parallel/threaded_lists.hpp"
#include "meshes/forest/block_nodes.hpp"
#include "meshes/forest/leaf_work.hpp"
#include "meshes/solids/triangle_solid.hpp"
#include "meshes/unstructured/box_tree.hpp"

namespace eddyline {
namespace {

/// By more than `margin` cells, so that round-off does not carry a region that ends on a block's side into it.
bool overlaps(const BlockFrame& frame, const Bounds& region, Real margin) {
  const Bounds block = frame.bounds(-margin);
  for (int axis = 0; axis < frame.dimension(); ++axis) {
    if (std::max(block.lower[axis], region.lower[axis]) >= std::min(block.upper[axis], region.upper[axis]))
      return false;
  }
  return true;
}

bool holds_at_a_centre(const BlockFrame& frame, const Refinement::Condition& condition) {
  const GridLines centres = frame.lines(0, leaf_width, 0.5);
  bool holds = false;
  for_each_site(cube_of(leaf_width, frame.dimension()), [&](const Coordinates& cell) {
    holds = holds || condition({centres[0][cell[0]], centres[1][cell[1]], centres[2][cell[2]]});
  });
  return holds;
}

/// For each group of 2^D cells, the bounds of those with both solid and fluid corners.
std::vector<Bounds> cover_surface(const BlockFrame& frame, const NamedSolid& solid) {
  if (!solid.shape->may_cut(frame.bounds(2))) return {};
  const BlockNodes nodes(frame, {&solid, 1});
  if (nodes.is_fluid() || nodes.is_plainly_solid()) return {};
  std::vector<Bounds> covers;
  const Coordinates pair = cube_of(2, frame.dimension());
  for_each_site(cube_of(leaf_width / 2, frame.dimension()), [&](const Coordinates& group) {
    Bounds cover;
    for_each_site(pair, [&](const Coordinates& member) {
      const Coordinates cell = 2 * group + member;
      bool is_cut = false;
      for_each_site(pair,
                    [&](const Coordinates& corner) { is_cut |= nodes.owner(cell + corner) != nodes.owner(cell); });
      if (is_cut) unite({frame.point(cell), frame.point(cell, 1)}, cover);
    });
    if (cover.lower[0] <= cover.upper[0]) covers.push_back(cover);
  });
  return covers;
}

/// Whether `is_near` holds for a block, or for its image beyond a periodic side that is within `distance`.
template <class IsNear>
bool is_any_image(const Box& box, const Bounds& block, Real distance, const IsNear& is_near, int axis = 0) {
  if (axis >= std::min(box.dimension, 3)) return is_near(block);
  if (is_any_image(box, block, distance, is_near, axis + 1)) return true;
  if (!box.periodic[axis]) return false;
  Vec3 period{};
  period[axis] = box.upper[axis] - box.lower[axis];
  return (block.lower[axis] - distance <= box.lower[axis] &&
          is_any_image(box, {block.lower + period, block.upper + period}, distance, is_near, axis + 1)) ||
         (block.upper[axis] + distance >= box.upper[axis] &&
          is_any_image(box, {block.lower - period, block.upper - period}, distance, is_near, axis + 1));
}

}  // namespace

std::vector<MortonKey> Region::overlapping(int level, std::span<const MortonKey> blocks,
                                           const Communicator& communicator) {
  std::vector<Leaf> own;
  for (const MortonKey key : blocks) own.push_back({level, morton_position(key)});
  const auto those_where = [&](const auto& holds) {
    std::vector<MortonKey> found;
    const auto answers =
        work_on(own, communicator, [&](Index /*number*/, const Leaf& block) { return holds(BlockFrame(box_, block)); });
    for (std::size_t k = 0; k < own.size(); ++k) {
      if (answers[k] != 0) found.push_back(blocks[k]);
    }
    return found;
  };
  if (const auto* bounds = std::get_if<Bounds>(&refinement_.region)) {
    const Real margin = std::ldexp(BlockFrame::probe_distance, level - refinement_.level);
    return those_where([&](const BlockFrame& frame) { return overlaps(frame, *bounds, margin); });
  }
  if (const auto* condition = std::get_if<Refinement::Condition>(&refinement_.region)) {
    return those_where([&](const BlockFrame& frame) { return holds_at_a_centre(frame, *condition); });
  }

  const auto near = std::get<Refinement::NearSolid>(refinement_.region);
  const NamedSolid& solid = solids_[near.solid];
  if (const auto* triangles = dynamic_cast<const TriangleSolid*>(solid.shape.get())) {
    return those_where([&](const BlockFrame& frame) {
      const Real half_cell = std::ranges::min(std::span(frame.cell_size().component, box_.dimension)) / 2;
      return is_any_image(box_, frame.bounds(), near.distance,
                          [&](const Bounds& block) { return triangles->is_near(block, near.distance, half_cell); });
    });
  }
  const auto cover = [&](Index /*number*/, const Leaf& block) { return cover_surface({box_, block}, solid); };
  for (const std::vector<Bounds>& covers : work_on(own, communicator, cover))
    surface_[level].insert(surface_[level].end(), covers.begin(), covers.end());
  return near_sampled_surface(level, own, communicator);
}

/// The ranks pass their parts of the surface round, so that none holds all of it.
std::vector<MortonKey> Region::near_sampled_surface(int level, std::span<const Leaf> blocks,
                                                    const Communicator& communicator) const {
  const Real distance = std::get<Refinement::NearSolid>(refinement_.region).distance;
  std::vector<MortonKey> found;
  std::vector<Leaf> undecided(blocks.begin(), blocks.end());
  for (int turn = 0; turn < communicator.size(); ++turn) {
    const auto receiver = [&](const Bounds& /*cover*/) { return (communicator.rank() + turn) % communicator.size(); };
    const BoxTree tree(deliver(surface_[level], receiver, communicator));
    const auto is_near = [&](const Bounds& block) {
      return tree.any_of([&](const Bounds& cover) { return squared_distance(cover, block) <= square(distance); },
                         [](Index /*cover*/) { return true; });
    };
    const std::vector<int> answers = tabulate(static_cast<Index>(undecided.size()), [&](Index k) {
      return is_any_image(box_, BlockFrame(box_, undecided[k]).bounds(), distance, is_near) ? 1 : 0;
    });
    for (auto answer = answers.begin(); const Leaf& block : std::exchange(undecided, {})) {
      if (*answer++ != 0) {
        found.push_back(morton_key(block.position));
      } else {
        undecided.push_back(block);
      }
    }
  }
  return found;
}

double Region::least_cells(int level, const Communicator& communicator) const {
  const auto cells_in = [&](const auto& length_along) {
    double cells = 1;
    for (int axis = 0; axis < box_.dimension; ++axis) {
      const Real share = std::max(length_along(axis), 0.0) / (box_.upper[axis] - box_.lower[axis]);
      cells *= std::floor(std::ldexp(share * box_.cells[axis], refinement_.level));
    }
    return cells;
  };
  if (const auto* bounds = std::get_if<Bounds>(&refinement_.region)) {
    return cells_in([&](int axis) {
      return std::min(bounds->upper[axis], box_.upper[axis]) - std::max(bounds->lower[axis], box_.lower[axis]);
    });
  }
  const double covers = communicator.sum(static_cast<double>(surface_[level].size()));
  if (covers == 0) return 0;
  // A cube fits between any point of the surface and the distance. Each cover lies in a block two levels down.
  const Real edge = std::get<Refinement::NearSolid>(refinement_.region).distance / std::sqrt(box_.dimension);
  const double split_blocks = level + 2 < refinement_.level ? covers : 0;
  return std::max(cells_in([&](int axis) { return std::min(edge, (box_.upper[axis] - box_.lower[axis]) / 2); }),
                  split_blocks * std::pow(2 * leaf_width, box_.dimension));
}

}  // namespace eddyline
