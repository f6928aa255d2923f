#include "kernels/halo/column_map.hpp"

#include <algorithm>
#include <iterator>

namespace eddyline {

ColumnMap::ColumnMap(const Distribution& distribution, std::span<const GlobalIndex> needed)
    : distribution_(distribution) {
  std::vector<GlobalIndex> ids;
  std::ranges::copy_if(needed, std::back_inserter(ids), [&](GlobalIndex id) { return !distribution.owns(id); });
  sort_and_drop_repeats(ids);
  ghosts_ = group_by(ids, communicator().size(), [&](GlobalIndex id) { return distribution.owner_of(id); });

  Ragged<GlobalIndex> asked = communicator().all_to_all(ghosts_);
  for (GlobalIndex& id : asked.values) id = distribution.original(id);
  sent_ = {.start = asked.start, .values = local(asked.values)};
}

Index ColumnMap::local(GlobalIndex id) const {
  if (distribution_.owns(id)) return static_cast<Index>(id - distribution_.first());
  return ghosts().begin + count_below(ghosts_.values, id);
}

std::vector<Index> ColumnMap::local(std::span<const GlobalIndex> ids) const {
  std::vector<Index> numbers(ids.size());
  std::ranges::transform(ids, numbers.begin(), [&](GlobalIndex id) { return local(id); });
  return numbers;
}

}  // namespace eddyline
