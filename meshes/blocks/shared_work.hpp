/// Work on numbered items, each done by one rank, that may throw.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/parallel/communicator.hpp"

namespace eddyline {

/// Collective. Each rank works on its own items. If one throws, every rank works on that item too and so throws the
/// same error: any rank must be able to.
void work_on(std::span<const Index> own_items, const Communicator& communicator,
             const std::function<void(Index)>& work);

/// Collective. Deals out `count` items, for each of which `find(item, found)` appends to a list. Every rank gets all
/// that was found, in an order that depends on the number of ranks.
template <class T, class Find>
std::vector<T> find_together(Index count, const Communicator& communicator, const Find& find) {
  std::vector<Index> own_items;
  for (Index item = communicator.rank(); item < count; item += communicator.size()) own_items.push_back(item);
  std::vector<T> found;
  work_on(own_items, communicator, [&](Index item) { find(item, found); });
  return communicator.all_gather_lists(found).values;
}

}  // namespace eddyline
