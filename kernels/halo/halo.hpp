/// The halo exchange, overlapped with the work that does not need it.
#pragma once

#include <vector>

#include "core/device/launch.hpp"
#include "core/memory/array.hpp"
#include "kernels/halo/column_map.hpp"
#include "kernels/matrices/sell_pattern.hpp"

namespace eddyline {

template <class T>
class Halo {
 public:
  /// For fields of up to `max_components`.
  Halo(Device& device, const ColumnMap& map, int max_components);

  /// Renews the ghosts of `field` and runs `kernel`, which gathers from it. The halo stream packs, exchanges, calls
  /// `on_arrival` and then does the interface rows, while the main stream does the inner ones. A reduction returns its
  /// totals over all ranks.
  template <Kernel K, class Action>
  auto overlap(FieldView<T> field, Range inner, Range interface, const K& kernel, const Action& on_arrival) {
    if (neighbours_.empty()) {
      launch(*device_, inner, kernel);
    } else {
      start(field);
      launch(*device_, inner, kernel);
      finish(field);
      on_arrival();
      launch(*device_, interface, kernel, Stream::halo);
      device_->order(Stream::halo, Stream::main);
    }
    if constexpr (Reduction<K>) {
      typename K::Result totals;
      add_totals(*device_, inner, Stream::main, totals);
      add_totals(*device_, interface, Stream::halo, totals);
      communicator_.combine(totals.values, totals.sums);
      return totals;
    }
  }

  template <Kernel K>
  auto overlap(FieldView<T> field, const SellPattern& pattern, const K& kernel) {
    const Index first = pattern.first_interface_row();
    return overlap(field, {0, first}, {first, pattern.rows()}, kernel, [] {});
  }

 private:
  struct Neighbour {
    int rank;
    Range sent;
    Range received;
  };

  void start(FieldView<T> field);
  void finish(FieldView<T> field);
  void post_messages(int components);

  Device* device_;
  Communicator communicator_;
  Messages messages_;
  std::vector<Neighbour> neighbours_;
  Range ghosts_;
  Array<Index> sent_entries_;
  /// Pinned host memory, which the kernels reach over the bus, unless MPI says that it takes device memory.
  Array<T> outgoing_;
  Array<T> incoming_;
};

extern template class Halo<float>;
extern template class Halo<double>;

}  // namespace eddyline
