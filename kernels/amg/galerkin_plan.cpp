
#include "kernels/amg/galerkin_product.hpp"
#include "kernels/matrices/csr_algebra.hpp"

namespace eddyline {
namespace {

/// For each row, the union of the lists that `for_each_list(row, take)` passes to `take`, in ascending order.
template <class ForEachList>
Ragged<Index> unite_lists(Index rows, Index columns, const ForEachList& for_each_list) {
  Ragged<Index> united;
  std::vector<Index> last_row(columns, no_index);
  for (Index row = 0; row < rows; ++row) {
    for_each_list(row, [&](std::span<const Index> list) {
      for (const Index column : list) {
        if (std::exchange(last_row[column], row) != row) united.values.push_back(column);
      }
    });
    std::sort(united.values.begin() + united.start.back(), united.values.end());
    united.close_list();
  }
  return united;
}

class GalerkinPlanner {
 public:
  GalerkinPlanner(const ScaledLevel& fine, ScaledLevel& coarse)
      : fine_(fine), coarse_(coarse), communicator_(fine.rows.communicator()), numbers_(coarse.rows) {}

  GalerkinPlan plan() && {
    const ColumnMap columns(fine_.rows, fine_.A.column_ids);
    const Distribution entries(communicator_, checked_index(coarse_.P.entries()));
    list_prolongation(columns, entries);
    multiply_patterns(columns.local(fine_.A.column_ids));
    join_parts();
    describe_transfers(entries);
    plan_.columns = numbers_.size();
    return std::move(plan_);
  }

 private:
  /// An entry of the coarse matrix, or without a column the magnitude of a row.
  struct Part {
    GlobalIndex row;
    GlobalIndex column;
    GlobalIndex place;  ///< Among the values of all ranks.
  };

  void list_prolongation(const ColumnMap& columns, const Distribution& entries) {
    struct Entry {
      GlobalIndex column;
      GlobalIndex place;
      bool is_aggregate;
    };
    const CsrMatrix& P = coarse_.P;
    const auto entry_at = [&](Offset k) {
      return Entry{P.column_ids[P.column[k]], entries.first() + k, P.value[k] != 0};
    };
    const auto add_row = [&](Offset first, Offset last, const auto& entry_of) {
      plan_.aggregate.push_back(no_index);
      for (Offset k = first; k < last; ++k) {
        plan_.P.values.push_back(numbers_.of(entry_of(k).column));
        if (entry_of(k).is_aggregate) plan_.aggregate.back() = plan_.P.values.back();
      }
      plan_.P.close_list();
    };
    for (Index row = 0; row < P.rows(); ++row) add_row(P.row_start[row], P.row_start[row + 1], entry_at);

    Ragged<Entry> outgoing;
    for (int rank = 0; rank < communicator_.size(); ++rank) {
      for (const Index row : columns.sent()[rank]) {
        for (Offset k = P.row_start[row]; k < P.row_start[row + 1]; ++k) outgoing.values.push_back(entry_at(k));
      }
      outgoing.close_list();
    }
    const std::vector<Entry> incoming = communicator_.all_to_all(outgoing).values;
    Offset first = 0;
    for (const Offset length :
         columns.ghost_values([&](Index row) { return P.row_start[row + 1] - P.row_start[row]; })) {
      add_row(first, first + length, [&](Offset k) { return incoming[k]; });
      first += length;
    }
    std::vector<GlobalIndex> places;
    places.reserve(incoming.size());
    for (const Entry& entry : incoming) places.push_back(entries.through_periodic_side(entry.place));
    plan_.ghost_rows.emplace(entries, places);
  }

  void multiply_patterns(const std::vector<Index>& local) {
    const CsrMatrix& A = fine_.A;
    plan_.AP = unite_lists(A.rows(), numbers_.size(), [&](Index row, const auto& take) {
      for (Offset k = A.row_start[row]; k < A.row_start[row + 1]; ++k) take(plan_.P[local[A.column[k]]]);
    });
    std::vector<TransposedRows::Entry> entries;
    entries.reserve(coarse_.P.entries());
    for (Index row = 0; row < A.rows(); ++row) {
      for (Offset k = plan_.P.start[row]; k < plan_.P.start[row + 1]; ++k)
        entries.push_back({row, static_cast<Index>(k)});
    }
    plan_.R = group_by(entries, numbers_.size(), [&](const auto& entry) { return plan_.P.values[entry.place]; });
    plan_.coarse = unite_lists(numbers_.size(), numbers_.size(), [&](Index row, const auto& take) {
      for (const auto& entry : plan_.R[row]) take(plan_.AP[entry.column]);
    });
  }

  /// Sends the entries of other ranks' rows to their owners. `first` is the place of this rank's first value.
  std::vector<Part> exchange_parts(GlobalIndex first) const {
    const Ragged<Index>& pattern = plan_.coarse;
    std::vector<Part> parts;
    for (Index row = coarse_.rows.owned(); row < pattern.size(); ++row) {
      for (Offset k = pattern.start[row]; k < pattern.start[row + 1]; ++k) {
        parts.push_back({numbers_.id(row), numbers_.id(pattern.values[k]), first + k});
      }
      if (pattern.length(row) > 0) parts.push_back({numbers_.id(row), no_index, first + pattern.start.back() + row});
    }
    const auto owner = [&](const Part& part) { return coarse_.rows.owner_of(part.row); };
    return deliver(parts, owner, communicator_);
  }

  /// The first exchange completes the patterns, which moves the values; the second tells their final places.
  void join_parts() {
    Ragged<Index>& pattern = plan_.coarse;
    std::vector<Part> parts = exchange_parts(0);
    std::erase_if(parts, [](const Part& part) { return part.column == no_index; });
    const Ragged<Part> by_row =
        group_by(parts, pattern.size(), [&](const Part& part) { return numbers_.of(part.row); });
    Ragged<Index> added{.start = by_row.start};
    for (const Part& part : by_row.values) added.values.push_back(numbers_.of(part.column));
    pattern = unite_lists(pattern.size(), numbers_.size(), [&](Index row, const auto& take) {
      take(pattern[row]);
      take(added[row]);
    });

    const Distribution values(communicator_, checked_index(pattern.start.back() + pattern.size()));
    std::vector<GlobalIndex> places;
    std::vector<std::pair<Index, GlobalIndex>> arrivals;
    for (const Part& part : exchange_parts(values.first())) {
      const Index row = numbers_.of(part.row);
      Offset target = pattern.start.back() + row;
      if (part.column != no_index) {
        target = pattern.start[row] +
                 (std::ranges::lower_bound(pattern[row], numbers_.of(part.column)) - pattern[row].begin());
      }
      places.push_back(part.place);
      arrivals.emplace_back(target, part.place);
    }
    plan_.ghost_parts.emplace(values, places);
    std::ranges::sort(arrivals);
    for (std::size_t i = 0; i < arrivals.size(); ++i) {
      plan_.contributions.values.push_back(plan_.ghost_parts->local(arrivals[i].second));
      if (i + 1 < arrivals.size() && arrivals[i + 1].first == arrivals[i].first) continue;
      plan_.targets.push_back(arrivals[i].first);
      plan_.contributions.close_list();
    }
    describe_operator();
  }

  /// It names only the columns that it uses, since every other rank's becomes a ghost.
  void describe_operator() {
    LocalNumbers used(coarse_.rows);
    CsrMatrix A;
    for (Index row = 0; row < coarse_.rows.owned(); ++row) {
      for (const Index column : plan_.coarse[row]) A.add(used.of(numbers_.id(column)), 0);
      A.close_row();
    }
    A.column_ids = used.ids();
    A.source = sources_of(A);
    coarse_.A = std::move(A);
  }

  /// Transposing a matrix whose values are their own places tells where each entry of R comes from.
  void describe_transfers(const Distribution& entries) {
    CsrMatrix& P = coarse_.P;
    CsrMatrix& R = coarse_.R;
    std::iota(P.value.begin(), P.value.end(), static_cast<Real>(entries.first()));
    P.source = sources_of(P);
    R = transpose(P, fine_.rows, coarse_.gather ? coarse_.gather->columns : coarse_.rows);
    const std::vector<GlobalIndex> places(R.value.begin(), R.value.end());
    plan_.ghost_columns.emplace(entries, places);
    R.source = plan_.ghost_columns->local(places);
  }

  const ScaledLevel& fine_;
  ScaledLevel& coarse_;
  Communicator communicator_;
  LocalNumbers numbers_;
  GalerkinPlan plan_;
};

}  // namespace

GalerkinPlan plan_galerkin(const ScaledLevel& fine, ScaledLevel& coarse) {
  return GalerkinPlanner(fine, coarse).plan();
}

}  // namespace eddyline
