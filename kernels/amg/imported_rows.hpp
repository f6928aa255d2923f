#pragma once

#include <span>
#include <vector>

#include "kernels/amg/prolongation_kernels.hpp"
#include "kernels/halo/column_map.hpp"
#include "kernels/krylov/collective_allocate.hpp"
#include "kernels/matrices/row_fetcher.hpp"

namespace eddyline {

/// Copies of some rows that other ranks own. They lie along the ranks' borders, are few, and travel through the host.
template <class T>
class ImportedRows {
 public:
  /// Takes the patterns of the rows `ids` from their owners' `matrix`, whose columns have the global numbers
  /// `id_of(column)`. Collective.
  template <class Matrix, class IdOf>
  ImportedRows(Device& device, const Distribution& rows, std::span<const GlobalIndex> ids, const Matrix& matrix,
               const IdOf& id_of)
      : map_(rows, ids),
        fetcher_(
            collective_allocate(rows.communicator(), [&] { return RowFetcher(device, matrix, map_.sent().values); })) {
    const Ragged<RowEntry<Real>> sent = fetcher_.fetch(matrix);
    column_ids_ = exchange(sent, [&](const RowEntry<Real>& entry) { return id_of(entry.column); });
    std::vector<Index> start{0};
    Index next = 0;
    for (const Index length : map_.ghost_values([&](Index /*row*/) { return sent.length(next++); }))
      start.push_back(start.back() + length);
    std::vector<Index> bounds;
    for (const Index shift : {0, 1}) {
      for (const GlobalIndex id : ids) bounds.push_back(start[map_.local(id) - rows.owned() + shift]);
    }
    collective_allocate(rows.communicator(), [&] {
      bounds_ = {device, bounds};
      entries_ = {device, ids.empty() ? 0 : start.back() + Prolongation::batch};
    });
  }

  /// Of all entries.
  const std::vector<GlobalIndex>& column_ids() const { return column_ids_; }

  /// Gives them the local numbers `local_of(id)`.
  template <class LocalOf>
  void number_columns(const LocalOf& local_of) {
    for (const GlobalIndex id : std::exchange(column_ids_, {})) on_host_.push_back({local_of(id), 0});
    store();
  }

  /// Takes the present values of the same matrix. Collective.
  template <class Matrix>
  void renew(const Matrix& matrix) {
    const std::vector<T> values =
        exchange(fetcher_.fetch(matrix), [](const RowEntry<Real>& entry) { return static_cast<T>(entry.value); });
    for (std::size_t k = 0; k < values.size(); ++k) on_host_[k].value = values[k];
    store();
  }

  ListedRows<T> view() { return {bounds_.view(), bounds_.view().from(bounds_.size() / 2), entries_.view()}; }

 private:
  /// `part_of(entry)` for the entries of the imported rows, as their owners compute it.
  template <class PartOf>
  auto exchange(const Ragged<RowEntry<Real>>& sent, const PartOf& part_of) const {
    Ragged<decltype(part_of(RowEntry<Real>{}))> outgoing{.start = map_.sent().start, .values = {}};
    for (Offset& start : outgoing.start) start = sent.start[start];
    for (const RowEntry<Real>& entry : sent.values) outgoing.values.push_back(part_of(entry));
    return map_.communicator().all_to_all(outgoing).values;
  }

  void store() {
    if (!on_host_.empty()) entries_.upload(on_host_);
  }

  ColumnMap map_;
  RowFetcher fetcher_;
  std::vector<GlobalIndex> column_ids_;
  std::vector<RowEntry<T>> on_host_;
  Array<Index> bounds_;  ///< Where each row begins, and then where each ends.
  Array<RowEntry<T>> entries_;
};

}  // namespace eddyline
