#include "kernels/halo/column_map.hpp"

#include <algorithm>
#include <iterator>

namespace eddyline {

Distribution::Distribution(const Communicator& communicator, Index owned) : communicator_(communicator), start_{0} {
  for (const Index count : communicator.all_gather(owned)) start_.push_back(start_.back() + count);
}

int Distribution::owner_of(GlobalIndex id) const {
  return static_cast<int>(std::ranges::upper_bound(start_, original(id)) - start_.begin()) - 1;
}

ColumnMap::ColumnMap(const Distribution& distribution, std::span<const GlobalIndex> needed)
    : distribution_(distribution) {
  std::vector<GlobalIndex> ids;
  std::ranges::copy_if(needed, std::back_inserter(ids), [&](GlobalIndex id) { return !distribution.owns(id); });
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  ghosts_ = group_by(ids, communicator().size(), [&](GlobalIndex id) { return distribution.owner_of(id); });

  Ragged<GlobalIndex> asked = communicator().all_to_all(ghosts_);
  for (GlobalIndex& id : asked.values) id = distribution.original(id);
  sent_ = {.start = asked.start, .values = local(asked.values)};
}

Index ColumnMap::local(GlobalIndex id) const {
  if (distribution_.owns(id)) return static_cast<Index>(id - distribution_.first());
  return ghosts().begin + static_cast<Index>(std::ranges::lower_bound(ghosts_.values, id) - ghosts_.values.begin());
}

std::vector<Index> ColumnMap::local(std::span<const GlobalIndex> ids) const {
  std::vector<Index> numbers(ids.size());
  std::ranges::transform(ids, numbers.begin(), [&](GlobalIndex id) { return local(id); });
  return numbers;
}

}  // namespace eddyline
