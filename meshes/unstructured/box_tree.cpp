#include "meshes/unstructured/box_tree.hpp"

#include "core/parallel/threads.hpp"

namespace eddyline {

BoxTree::BoxTree(std::span<const Bounds> items) {
  std::vector<Item> all;
  all.reserve(items.size());
  for (Index k = 0; k < std::ssize(items); ++k) {
    if (items[k].lower[0] <= items[k].upper[0]) all.push_back({items[k].lower + items[k].upper, k});
  }
  if (all.empty()) return;
  nodes_.resize(2 * all.size() - 1);
  add_node(items, all, 0);
}

/// Halves the items along the axis on which their centres spread most.
void BoxTree::add_node(std::span<const Bounds> items, std::span<Item> selection, Index node) {
  if (selection.size() == 1) {
    nodes_[node].item = selection[0].number;
    nodes_[node].bounds = items[selection[0].number];
  } else {
    Bounds centres;
    for (const Item& item : selection) centres.include(item.twice_centre);
    const Vec3 spread = centres.upper - centres.lower;
    const auto axis = static_cast<int>(std::ranges::max_element(spread.component) - spread.component);
    const auto half = static_cast<Index>(selection.size() / 2);
    std::ranges::nth_element(selection, selection.begin() + half, {},
                             [&](const Item& item) { return item.twice_centre[axis]; });
    const auto add_half = [&](Index second) {
      add_node(items, second == 0 ? selection.first(half) : selection.subspan(half),
               node + (second == 0 ? 1 : 2 * half));
    };
    parallel_for(2, add_half, half > 2048 ? 1 : 2);
    nodes_[node].bounds = nodes_[node + 1].bounds;
    unite(nodes_[nodes_[node + 1].end].bounds, nodes_[node].bounds);
  }
  nodes_[node].end = node + 2 * static_cast<Index>(selection.size()) - 1;
}

}  // namespace eddyline
