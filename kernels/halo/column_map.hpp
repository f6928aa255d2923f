/// Which entries of a distributed vector a rank holds, and who needs them.
#pragma once

#include <span>
#include <vector>

#include "core/parallel/exchange.hpp"

namespace eddyline {

/// Consecutive ranges of global numbers, one for each rank in turn.
class Distribution {
 public:
  Distribution(const Communicator& communicator, Index owned)
      : communicator_(communicator), runs_(owned, communicator) {}

  const Communicator& communicator() const { return communicator_; }
  GlobalIndex first() const { return runs_.begin(); }
  Index owned() const { return static_cast<Index>(runs_.end() - first()); }
  GlobalIndex total() const { return runs_.total(); }
  bool owns(GlobalIndex id) const { return id >= first() && id < runs_.end(); }
  int owner_of(GlobalIndex id) const { return runs_.rank_of(original(id)); }

  /// The number under which an entry is read through a periodic side. If the communicator loops back, that is one
  /// beyond the total, which the rank does not own and which therefore becomes a ghost.
  GlobalIndex through_periodic_side(GlobalIndex id) const {
    return communicator_.halo_mode().loops_back ? id + total() : id;
  }
  /// Undoes that.
  GlobalIndex original(GlobalIndex id) const { return id < total() ? id : id - total(); }

 private:
  Communicator communicator_;
  Runs runs_;
};

/// The local numbering of a vector: the entries that the rank owns, then ghost copies of other ranks' entries.
class ColumnMap {
 public:
  /// Those of `needed` that other ranks own become ghosts, in ascending order. Collective.
  ColumnMap(const Distribution& distribution, std::span<const GlobalIndex> needed);

  const Communicator& communicator() const { return distribution_.communicator(); }
  Range ghosts() const { return {distribution_.owned(), size()}; }
  Index size() const { return distribution_.owned() + static_cast<Index>(ghosts_.values.size()); }

  Index local(GlobalIndex id) const;
  std::vector<Index> local(std::span<const GlobalIndex> ids) const;

  /// For each rank, the global numbers of our ghosts that it owns.
  const Ragged<GlobalIndex>& received() const { return ghosts_; }
  /// For each rank, our entries that are its ghosts.
  const Ragged<Index>& sent() const { return sent_; }

  /// `value_of(entry)` for each ghost, as its owner computes it. Collective; meant for set-up.
  template <class ValueOf>
  auto ghost_values(const ValueOf& value_of) const {
    Ragged<decltype(value_of(Index{}))> outgoing{.start = sent_.start, .values = {}};
    for (const Index entry : sent_.values) outgoing.values.push_back(value_of(entry));
    return communicator().all_to_all(outgoing).values;
  }

  /// The owned values followed by their ghosts. Collective.
  template <class T>
  std::vector<T> with_ghosts(std::vector<T> values) const {
    const std::vector<T> incoming = ghost_values([&](Index entry) { return values[entry]; });
    values.insert(values.end(), incoming.begin(), incoming.end());
    return values;
  }

 private:
  Distribution distribution_;
  Ragged<GlobalIndex> ghosts_;
  Ragged<Index> sent_;
};

/// The entries `ids` of a distributed vector, of which this rank owns `values`. Collective.
template <class T>
std::vector<T> values_at(const Distribution& distribution, const std::vector<T>& values,
                         std::span<const GlobalIndex> ids) {
  const ColumnMap map(distribution, ids);
  const std::vector<T> local_values = map.with_ghosts(values);
  std::vector<T> result;
  result.reserve(ids.size());
  for (const GlobalIndex id : ids) result.push_back(local_values[map.local(id)]);
  return result;
}

}  // namespace eddyline
