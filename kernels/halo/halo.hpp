/// The halo exchange, overlapped with the work that does not need it.
#pragma once

#include <vector>

#include "core/device/launch.hpp"
#include "core/memory/array.hpp"
#include "kernels/halo/column_map.hpp"

namespace eddyline {

template <class T>
class Halo {
 public:
  /// For fields of up to `max_components`. The `layers` of ghosts are for the counters.
  Halo(Device& device, const ColumnMap& map, int max_components, int layers = 1);

  bool has_neighbours() const { return !neighbours_.empty(); }

  /// Renews the ghosts of `field` and runs `kernel`, which gathers from it. The halo stream packs, exchanges, calls
  /// `on_arrival` and then does the interface rows, while the main stream does the inner ones. A reduction returns its
  /// totals over this rank's rows.
  template <Kernel K, class Action>
  auto overlap(FieldView<T> field, Range inner, Range interface, const K& kernel, const Action& on_arrival) {
    count(field.components, device_->profile().counter(K::name, K::family).exchanges);
    if (neighbours_.empty()) {
      launch(*device_, inner, kernel);
    } else {
      start(field);
      if (overlaps_) launch(*device_, inner, kernel);
      finish(field);
      on_arrival();
      if (!overlaps_) device_->order(Stream::halo, Stream::main);
      if (!overlaps_) launch(*device_, inner, kernel);
      launch(*device_, interface, kernel, Stream::halo);
      device_->order(Stream::halo, Stream::main);
    }
    if constexpr (Awaited<K>) {
      typename K::Result totals;
      add_totals(*device_, inner, Stream::main, totals);
      add_totals(*device_, interface, Stream::halo, totals);
      return totals;
    }
  }

  template <Kernel K>
  auto overlap(FieldView<T> field, Range inner, Range interface, const K& kernel) {
    return overlap(field, inner, interface, kernel, [] {});
  }

  /// Renews the ghosts, and only then runs `kernel`.
  template <Kernel K>
  void before(FieldView<T> field, Range rows, const K& kernel) {
    neighbours_.empty() ? overlap(field, rows, {}, kernel) : overlap(field, {}, rows, kernel);
  }

 private:
  struct Neighbour {
    int rank;
    Range sent;
    Range received;
  };

  void count(int components, ExchangeCount& exchanges) const;
  void start(FieldView<T> field);
  void finish(FieldView<T> field);
  template <class Carrier>
  void post_messages(FieldView<T> field, Carrier& carrier);
  bool arrives_in_place(FieldView<T> field) const;

  Device* device_;
  int layers_;
  bool overlaps_;
  Messages messages_;
  std::vector<Neighbour> neighbours_;
  Range ghosts_;
  Array<Index> sent_entries_;
  /// Pinned host memory, which the kernels reach over the bus, unless a `StreamLink` or MPI takes device memory.
  Array<T> outgoing_;
  Array<T> incoming_;
};

extern template class Halo<float>;
extern template class Halo<double>;

}  // namespace eddyline
