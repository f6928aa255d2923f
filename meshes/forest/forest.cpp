#include "meshes/forest/forest.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/parallel/threaded_lists.hpp"
#include "meshes/forest/morton_curve.hpp"

namespace eddyline {
namespace {

using Kind = Neighbour::Kind;

constexpr Coordinates cell_strides{1, leaf_width, square(leaf_width)};
constexpr int half_width = leaf_width / 2;

const Box& checked(const Box& box) {
  require_whole_leaves(box);
  return box;
}

}  // namespace

void require_whole_leaves(const Box& box) {
  if (box.dimension != 2 && box.dimension != 3) throw InputError({}, "a box has two or three dimensions");
  for (int axis = 0; axis < box.dimension; ++axis) {
    const auto refuse = [&](const std::string& cause, const std::string& hint) {
      throw InputError({}, fmt::format("along {}, {}", "xyz"[axis], cause), hint);
    };
    const Real length = box.upper[axis] - box.lower[axis];
    const GlobalIndex cells = box.cells[axis];
    constexpr GlobalIndex most = GlobalIndex{leaf_width} << morton_bits;
    if (!std::isfinite(length) || length <= 0) refuse("the box needs 'upper' to be above 'lower'", "");
    if (cells > most) refuse(fmt::format("the box has {} cells, too many for blocks", cells), "use fewer cells");
    if (cells < leaf_width || cells % leaf_width != 0) {
      refuse(
          fmt::format("the box has {} cells, but blocks need a multiple of {}", cells, leaf_width),
          fmt::format("the nearest is {}", std::max<GlobalIndex>((cells + half_width) / leaf_width, 1) * leaf_width));
    }
  }
  require_sound(box);
}

Coordinates block_counts(const Box& box, int level) {
  Coordinates counts{1, 1, 1};
  for (int axis = 0; axis < box.dimension; ++axis) counts[axis] = box.cells[axis] / leaf_width << level;
  return counts;
}

int deepest_level(const Box& box) {
  const Index most = std::ranges::max(block_counts(box, 0).component);
  int level = 0;
  while (most << (level + 1) <= 1 << morton_bits) ++level;
  return level;
}

bool wrap_into_box(const Box& box, Leaf& block) {
  const Coordinates counts = block_counts(box, block.level);
  for (int axis = 0; axis < 3; ++axis) {
    Index& position = block.position[axis];
    if (0 <= position && position < counts[axis]) continue;
    if (axis >= box.dimension || !box.periodic[axis]) return false;
    position += position < 0 ? counts[axis] : -counts[axis];
  }
  return true;
}

Forest::Forest(const Box& box, std::vector<Leaf> leaves, int finest_level)
    : box_(checked(box)), grading_(box), leaves_(std::move(leaves)), finest_level_(finest_level) {
  for (const Leaf& leaf : leaves_) finest_level_ = std::max(finest_level_, leaf.level);
  if (finest_level_ > deepest_level(box)) {
    throw InputError({}, fmt::format("level {} is too deep: this box allows {}", finest_level_, deepest_level(box)));
  }

  const auto key_of = [&](const Leaf& leaf) { return morton_key(leaf.position) << 3 * (finest_level_ - leaf.level); };
  if (!std::ranges::is_sorted(leaves_, {}, key_of)) std::ranges::sort(leaves_, {}, key_of);
  keys_.resize(leaves_.size());
  std::ranges::transform(leaves_, keys_.begin(), key_of);

  const int sides = 2 * dimension();
  sides_ = tabulate(leaf_count() * sides, [&](Index k) { return leaves_towards(k / sides, direction_of(k % sides)); });
}

Coordinates Forest::place_in_leaf(Index cell) const {
  return {cell & 7, cell >> 3 & 7, dimension() == 3 ? cell >> 6 & 7 : 0};
}

Coordinates Forest::cell_position(Index cell) const {
  return leaf_width * leaves_[leaf_of(cell)].position + place_in_leaf(cell);
}

std::vector<Real> Forest::face_coordinates(int axis, int level) const {
  return tabulate((box_.cells[axis] << level) + 1, [&](Index face) { return grading_.coordinate(axis, level, face); });
}

Vec3 Forest::size_of(Index cell) const {
  const Coordinates position = cell_position(cell);
  const auto width = [&](int axis) { return grading_.width(axis, leaves_[leaf_of(cell)].level, position[axis]); };
  return {width(0), width(1), width(2)};
}

Vec3 Forest::cell_centre(Index cell) const {
  const Coordinates position = cell_position(cell);
  const int level = leaves_[leaf_of(cell)].level;
  const auto middle = [&](int axis) { return grading_.coordinate(axis, level, position[axis] + 0.5); };
  return {middle(0), middle(1), dimension() == 3 ? middle(2) : 0};
}

Index Forest::find_cell(const Vec3& point) const {
  Coordinates finest{};
  Leaf block{.level = finest_level_};
  for (int axis = 0; axis < dimension(); ++axis) {
    const Real slack = 1e-12 * std::max(std::abs(box_.lower[axis]), std::abs(box_.upper[axis]));
    if (!(box_.lower[axis] - slack <= point[axis] && point[axis] <= box_.upper[axis] + slack)) return no_index;
    const Real place = grading_.place_of(axis, finest_level_, point[axis]);
    finest[axis] = std::min(static_cast<Index>(place), (box_.cells[axis] << finest_level_) - 1);
    block.position[axis] = finest[axis] / leaf_width;
  }
  const Index leaf = leaf_at(block);
  if (leaf == no_index) return no_index;
  Index cell = leaf * cells_per_leaf();
  for (int axis = 0; axis < dimension(); ++axis) {
    cell += (finest[axis] >> (finest_level_ - leaves_[leaf].level)) % leaf_width * cell_strides[axis];
  }
  return cell;
}

Index Forest::leaf_at(const Leaf& block) const {
  const MortonKey key = morton_key(block.position) << 3 * (finest_level_ - block.level);
  const auto leaf = static_cast<Index>(std::ranges::upper_bound(keys_, key) - keys_.begin()) - 1;
  return leaf >= 0 && (key - keys_[leaf]) >> 3 * (finest_level_ - leaves_[leaf].level) == 0 ? leaf : no_index;
}

Forest::Across Forest::leaves_towards(Index leaf, const Coordinates& direction) const {
  Leaf block{leaves_[leaf].level, leaves_[leaf].position + direction};
  if (!wrap_into_box(box_, block)) return {};
  Across found{.kind = Kind::solid};
  if (const Index other = leaf_at(block); other != no_index && leaves_[other].level <= block.level) {
    found.kind = leaves_[other].level == block.level ? Kind::same : Kind::coarser;
    found.cells[0] = other;
    return found;
  }
  if (block.level == finest_level_) return found;

  int slot = 0;
  for (int child = 0; child < 1 << dimension(); ++child) {
    const Coordinates half = morton_position(child);
    const auto is_far = [&](int axis) { return direction[axis] == 2 * half[axis] - 1; };
    if (is_far(0) || is_far(1) || is_far(2)) continue;
    const Index other = leaf_at({block.level + 1, 2 * block.position + half});
    if (other != no_index) found.kind = Kind::finer;
    found.cells[slot++] = other;
  }
  return found;
}

bool Forest::is_at_side_of_box(Index leaf, int side) const {
  const Index last = block_counts(box_, leaves_[leaf].level)[axis_of(side)] - 1;
  return leaves_[leaf].position[axis_of(side)] == (is_upper(side) ? last : 0);
}

Neighbour Forest::neighbour(Index leaf, const Coordinates& direction) const {
  const Across found = leaves_towards(leaf, direction);
  return {found.kind, found.kind == Kind::finer ? no_index : found.cells[0]};
}

Forest::Across Forest::across(Index cell, int side) const {
  const int axis = axis_of(side);
  Coordinates place = place_in_leaf(cell);
  Across found{.kind = Kind::same};
  if (place[axis] != (is_upper(side) ? leaf_width - 1 : 0)) {
    found.cells[0] = cell + (is_upper(side) ? cell_strides[axis] : -cell_strides[axis]);
    return found;
  }

  const Across& next = leaves_across(leaf_of(cell), side);
  const std::array<int, 2> others{axis == 0 ? 1 : 0, axis == 2 ? 1 : 2};
  place[axis] = leaf_width - 1 - place[axis];
  int slot = 0;
  for (int k = 0; k < 2; ++k) {
    Index& along = place[others[k]];
    if (next.kind == Kind::coarser) {
      along = along / 2 + leaves_[leaf_of(cell)].position[others[k]] % 2 * half_width;
    } else if (next.kind == Kind::finer) {
      slot += along / half_width << k;
      along = along % half_width * 2;
    }
  }
  if (next.cells[slot] == no_index) return {.kind = next.kind == Kind::outside ? Kind::outside : Kind::solid};

  found.kind = next.kind;
  const Index first = next.cells[slot] * cells_per_leaf() + dot(place, cell_strides);
  for (int k = 0; k < (next.kind == Kind::finer ? 1 << (dimension() - 1) : 1); ++k) {
    found.cells[k] = first + k % 2 * cell_strides[others[0]] + k / 2 * cell_strides[others[1]];
  }
  return found;
}

}  // namespace eddyline
