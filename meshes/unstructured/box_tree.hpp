/// A binary tree of bounding boxes, to find among many items the few in some region.
#pragma once

#include <span>
#include <vector>

#include "meshes/unstructured/geometry.hpp"

namespace eddyline {

class BoxTree {
 public:
  BoxTree() = default;
  /// Empty boxes are left out.
  explicit BoxTree(std::span<const Bounds> items);

  /// Whether `accepts(item)` holds for an item whose box passes `reaches(box)`. A box around one that passes must pass.
  template <class Reaches, class Accepts>
  bool any_of(const Reaches& reaches, const Accepts& accepts) const {
    for (std::size_t k = 0; k < nodes_.size();) {
      const Node& node = nodes_[k];
      const bool is_reached = reaches(node.bounds);
      if (is_reached && node.item != no_index && accepts(node.item)) return true;
      k = is_reached ? k + 1 : node.end;
    }
    return false;
  }

  template <class Visit>
  void for_each_meeting(const Bounds& region, const Visit& visit) const {
    any_of([&](const Bounds& box) { return meet(box, region); },
           [&](Index item) {
             visit(item);
             return false;
           });
  }

 private:
  /// A node is followed by those below it, up to `end`.
  struct Node {
    Bounds bounds;
    Index end = 0;
    Index item = no_index;
  };

  struct Item {
    Vec3 twice_centre{};
    Index number = 0;
  };

  void add_node(std::span<const Bounds> items, std::span<Item> selection, Index node);

  std::vector<Node> nodes_;
};

}  // namespace eddyline
