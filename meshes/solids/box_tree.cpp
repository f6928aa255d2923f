#include "meshes/solids/box_tree.hpp"

namespace eddyline {

BoxTree::BoxTree(std::span<const Bounds> items) {
  std::vector<Index> all(items.size());
  std::iota(all.begin(), all.end(), 0);
  nodes_.reserve(2 * items.size());
  if (!items.empty()) add_node(items, all);
}

/// Halves the items along the axis on which their centres spread most.
void BoxTree::add_node(std::span<const Bounds> items, std::span<Index> selection) {
  const std::size_t node = nodes_.size();
  nodes_.emplace_back();
  Bounds centres;
  for (const Index item : selection) {
    unite(items[item], nodes_[node].bounds);
    centres.include(items[item].lower + items[item].upper);
  }
  if (selection.size() == 1) {
    nodes_[node].item = selection[0];
  } else {
    const Vec3 spread = centres.upper - centres.lower;
    const auto axis = static_cast<int>(std::ranges::max_element(spread.component) - spread.component);
    const auto half = std::ssize(selection) / 2;
    std::ranges::nth_element(selection, selection.begin() + half, {},
                             [&](Index item) { return items[item].lower[axis] + items[item].upper[axis]; });
    add_node(items, selection.first(half));
    add_node(items, selection.subspan(half));
  }
  nodes_[node].end = static_cast<Index>(nodes_.size());
}

}  // namespace eddyline
