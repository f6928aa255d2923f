#include "kernels/amg/coarsening.hpp"

#include <algorithm>

#include "kernels/amg/agglomeration.hpp"
#include "kernels/amg/regroup_kernels.hpp"
#include "kernels/matrices/csr_algebra.hpp"

namespace eddyline {
namespace {

std::vector<GlobalIndex> end_to_end(std::vector<GlobalIndex> first, const std::vector<GlobalIndex>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

Coarsening::Coarsening(Device& device, const SellMatrix<Real>& A, Couplings couplings, RowGroups aggregates,
                       const Plan& plan)
    : device_(device),
      A_(A),
      all_{0, A.rows()},
      merged_ranks_(plan.merged_ranks),
      values_(plan.values),
      is_large_(plan.is_large),
      aggregates_(A.layout()->map.communicator(), aggregates.count),
      aggregate_(std::move(aggregates.of_row)) {
  const std::vector<GlobalIndex> of_ghosts = aggregates_of_ghosts();
  std::vector<GlobalIndex> needed = of_ghosts;
  std::erase(needed, no_index);
  const ColumnMap near(aggregates_, needed);
  number_ghosts(of_ghosts, near);
  allocate([&] { find_prolongation(std::move(couplings), plan.threshold); });
  lay_out_prolongation(near);
  ColumnMap wide = import_rows(near);
  number_ghosts(of_ghosts, wide);
  allocate([&] { transpose(); });
  if (values_ == ValueUse::changing && is_large_) find_way_back(wide);
  find_product(std::move(wide), plan.max_eigenvalue);
  if (merged_ranks_ > 0) gather();
  if (values_ == ValueUse::fixed) return;

  allocate([&] {
    first_aggregate_ = {device_, all_.end};
    first_diagonal_ = {device_, all_.end};
    growth_ = {device_, all_.end};
  });
  device_.copy(aggregate_.data(), first_aggregate_.bytes(), first_aggregate_.data(), Stream::main);
  launch(device_, all_, MeasureGrowth{rows_of(A_), true, first_diagonal_.view(), growth_.view()});
}

/// Their global numbers, or `no_index`.
std::vector<GlobalIndex> Coarsening::aggregates_of_ghosts() const {
  const ColumnMap& map = A_.layout()->map;
  const std::vector<Index> own = aggregate_.download(0, map.sent().values.empty() ? 0 : all_.end);
  return map.ghost_values(
      [&](Index row) -> GlobalIndex { return own[row] == no_index ? no_index : aggregates_.first() + own[row]; });
}

void Coarsening::number_ghosts(const std::vector<GlobalIndex>& of_ghosts, const ColumnMap& map) {
  std::vector<Index> local(of_ghosts.size());
  std::ranges::transform(of_ghosts, local.begin(),
                         [&](GlobalIndex id) { return id == no_index ? no_index : map.local(id); });
  aggregate_.upload(local, all_.end);
}

void Coarsening::find_prolongation(Couplings couplings, Real threshold) {
  const View<Index> listed = couplings.scratch.view();
  P_start_ = {device_, all_.end};
  launch(device_, all_,
         ListNearAggregates{rows_of(A_), all_.end, couplings.strongest.view(), aggregate_.view(), threshold,
                            values_ == ValueUse::changing, listed, P_start_.view()});
  P_entries_ = {device_, Offset{P_start_.accumulate()} + Prolongation::batch};
  launch(device_, all_, CopyColumns{CopyColumns::Way::from_slots, own_P(), A_.view().pattern, listed});
}

/// The cycle's P reads the coarse vector where its rows will be.
void Coarsening::lay_out_prolongation(const ColumnMap& near) {
  const Communicator& ranks = aggregates_.communicator();
  Distribution columns = aggregates_;
  ColumnMap map = near;
  std::vector<Index> moved;
  if (merged_ranks_ > 0) {
    const std::vector<Index> counts = merge_ranks(ranks, merged_ranks_, std::vector{aggregates_.owned()});
    const std::vector<GlobalIndex> ids = end_to_end(own_ids(aggregates_), near.received().values);
    columns = {ranks, std::reduce(counts.begin(), counts.end())};
    map = {columns, ids};
    moved = map.local(ids);
  }
  allocate([&] {
    const Array<Index> table(device_, moved);
    Slices slices = cut_slices(device_, {.rows = all_.end, .start = P_start_.view()});
    launch(device_, all_,
           CopyColumns{CopyColumns::Way::to_slots, own_P(), slices.view(), {}, table.view(), 0, slices.columns.view()});
    layout_of_P_ = finish_layout(device_, std::move(slices), columns, std::move(map));
  });
}

/// Returns the map of the aggregates that own and imported rows of P refer to, and gives P its numbers.
ColumnMap Coarsening::import_rows(const ColumnMap& near) {
  const SellLayout& fine = *A_.layout();
  const std::vector<GlobalIndex>& ghosts = fine.map.received().values;
  imported_A_.emplace(device_, fine.columns, ghosts, rows_of(A_),
                      [&](Index column) { return global_id(fine.columns, fine.map, column); });
  const auto is_known = [&](GlobalIndex id) { return fine.columns.owns(id) || std::ranges::binary_search(ghosts, id); };
  std::vector<GlobalIndex> beyond = imported_A_->column_ids();
  std::erase_if(beyond, is_known);
  sort_and_drop_repeats(beyond);
  imported_A_->number_columns(
      [&](GlobalIndex id) { return is_known(id) ? fine.map.local(id) : A_.columns() + count_below(beyond, id); });
  fine_columns_ = A_.columns() + static_cast<Index>(beyond.size());

  imported_P_.emplace(device_, fine.columns, end_to_end(ghosts, beyond), own_P(),
                      [&](Index column) { return global_id(aggregates_, near, column); });
  ColumnMap wide(aggregates_, end_to_end(near.received().values, imported_P_->column_ids()));
  imported_P_->number_columns([&](GlobalIndex id) { return wide.local(id); });
  const Array<Index> table = allocate([&] { return Array(device_, wide.local(near.received().values)); });
  if (table.size() > 0)
    launch(device_, all_, CopyColumns{CopyColumns::Way::in_place, own_P(), {}, {}, table.view(), aggregates_.owned()});
  return wide;
}

void Coarsening::transpose() {
  const SellLayout& fine = *A_.layout();
  const Index rows = aggregates_.owned();
  // The ghosts of a rank that loops back are its own rows again.
  const Range corrected{0, fine.map.communicator().halo_mode().loops_back ? all_.end : A_.columns()};
  Array<Index> counts(device_, rows);
  launch(device_, corrected, ListFineRows{prolongation(), rows, counts.view()});
  Slices slices = cut_slices(device_, {rows, counts.view()});
  R_length_ = {device_, rows};
  launch(device_, corrected,
         ListFineRows{prolongation(), rows, R_length_.view(), slices.view(), slices.columns.view()});
  launch(device_, {0, rows}, SortColumns{slices.view(), R_length_.view(), slices.columns.view()});
  layout_of_R_ = finish_layout(device_, std::move(slices), fine.columns, fine.map);
}

GalerkinProduct Coarsening::product_kernel(Index coarse_columns) {
  return {.coarse_rows = aggregates_.owned(),
          .fine_columns = fine_columns_,
          .coarse_columns = coarse_columns,
          .R = layout_of_R_->pattern.view(),
          .R_length = R_length_.view(),
          .A = {all_.end, rows_of(A_), imported_A_->view()},
          .P = prolongation(),
          .pool = pool_ ? &*pool_ : nullptr,
          .row_exponent = row_exponent_.view(),
          .magnitude = magnitudes_.view()};
}

void Coarsening::find_product(ColumnMap map, Real max_eigenvalue) {
  const bool is_gpu = device_.kind() == DeviceKind::gpu;
  allocate([&] { row_exponent_ = {device_, is_gpu ? all_.end : 0}; });
  smooth(max_eigenvalue);
  if (!is_gpu) pool_.emplace(fine_columns_, map.size());
  allocate([&] {
    const Index rows = aggregates_.owned();
    magnitudes_ = {device_, rows};
    const Offset room = std::min<Offset>(P_entries_.size() * 5 / 4 + Offset{rows} * 4, 1 << 30);
    Array<Index> lengths(device_, 2 * Offset{rows} + 1 + room);
    Array<Real> kept_values(device_, room);
    GalerkinProduct kernel = product_kernel(map.size());
    kernel.length = lengths.view();
    kernel.kept = {static_cast<Index>(room), lengths.view().from(rows), lengths.view().from(rows + 1),
                   lengths.view().from(2 * Offset{rows} + 1), kept_values.view()};
    launch(device_, {0, kernel.tasks()}, kernel);

    Slices slices = cut_slices(device_, {rows, lengths.view()});
    Array<Real> values(device_, slices.slots);
    kernel.result = slices.view();
    kernel.columns = slices.columns.view();
    kernel.values = values.view();
    launch(device_, {0, kernel.tasks()}, kernel);
    product_.emplace(device_, finish_layout(device_, std::move(slices), aggregates_, std::move(map)),
                     std::move(values));
  });
}

void Coarsening::gather() {
  const Communicator& ranks = aggregates_.communicator();
  RowFetcher fetcher = allocate([&] { return fetcher_of(device_, *product_); });
  const CsrMatrix merged = merge_ranks(ranks, merged_ranks_, download(*product_, fetcher));
  const std::vector<Real> magnitudes = merge_ranks(ranks, merged_ranks_, magnitudes_.download());
  allocate([&] {
    gathered_.emplace(Gathered{std::move(fetcher),
                               {device_, merged, layout_of_P_->columns, Slicing::sliced, values_},
                               {device_, merged.entries()},
                               {device_, magnitudes}});
  });
}

void Coarsening::smooth(Real max_eigenvalue) {
  launch(device_, all_,
         SmoothProlongation{rows_of(A_), aggregate_.view(), 4 / (3 * max_eigenvalue), own_P(), row_exponent_.view()});
  imported_A_->renew(rows_of(A_));
  imported_P_->renew(own_P());
}

void Coarsening::regroup(std::optional<float>& usual_growth) {
  const MeasureGrowth measure{rows_of(A_), false, first_diagonal_.view(), growth_.view()};
  if (usual_growth) {
    launch(device_, all_, measure);
  } else {
    const auto totals = reduce(device_, aggregates_.communicator(), all_, measure);
    usual_growth = static_cast<float>(std::exp(totals.sum(0) / std::max(totals.sum(1), 1.0)));
  }
  launch(device_, all_,
         Regroup{rows_of(A_), all_.end, growth_.view(), *usual_growth, own_P(), first_aggregate_.view(),
                 aggregate_.view()});
}

/// The columns of P can be had from the cycle's, whose numbers differ on several ranks.
void Coarsening::find_way_back(const ColumnMap& wide) {
  const SellLayout& of_P = *layout_of_P_;
  std::vector<Index> table;
  for (Index column = 0; aggregates_.communicator().size() > 1 && column < of_P.map.size(); ++column)
    table.push_back(wide.local(global_id(of_P.columns, of_P.map, column)));
  allocate([&] { from_cycle_ = {device_, table}; });
}

void Coarsening::rest() {
  if (!is_large_) return;
  P_room_ = std::exchange(P_entries_, {}).size();
  product_->replace_values({});
  growth_ = {};
}

void Coarsening::wake() {
  allocate([&] {
    P_entries_ = {device_, P_room_};
    product_->replace_values({device_, product_->pattern().slots()});
    growth_ = {device_, all_.end};
  });
  const PatternView& of_P = layout_of_P_->pattern.view();
  launch(device_, all_, CopyColumns{CopyColumns::Way::from_slots, own_P(), of_P, of_P.columns, from_cycle_.view()});
}

void Coarsening::update(Real max_eigenvalue, std::optional<float>& usual_growth) {
  if (is_large_) wake();
  regroup(usual_growth);
  smooth(max_eigenvalue);
  GalerkinProduct kernel = product_kernel(product_->columns());
  kernel.result = product_->view().pattern;
  kernel.values = product_->values();
  launch(device_, {0, kernel.tasks()}, kernel);
  if (!gathered_) return;

  const Communicator& ranks = aggregates_.communicator();
  gathered_->values.upload(merge_ranks(ranks, merged_ranks_, download(*product_, gathered_->fetcher).value));
  gathered_->magnitudes.upload(merge_ranks(ranks, merged_ranks_, magnitudes_.download()));
  gathered_->matrix.take(gathered_->values.view());
}

}  // namespace eddyline
