#include "kernels/krylov/null_space.hpp"

#include <algorithm>

#include "core/device/launch.hpp"
#include "core/disjoint_sets.hpp"
#include "core/parallel/threaded_lists.hpp"
#include "kernels/krylov/solver_kernels.hpp"

namespace eddyline {
namespace {

constexpr GlobalIndex anchored = -1;

/// For each row, the first row of its connected region on any rank, or `anchored` if the region is not singular.
std::vector<GlobalIndex> label_regions(const Distribution& rows, const CsrMatrix& A) {
  const ColumnMap map(rows, A.column_ids);
  const std::vector<Index> local = map.local(A.column_ids);
  DisjointSets components(map.size());
  std::vector<GlobalIndex> labels(A.rows());
  for (Index row = 0; row < A.rows(); ++row) {
    Real sum = 0;
    Real magnitude = 0;
    for (Offset k = A.row_start[row]; k < A.row_start[row + 1]; ++k) {
      if (A.value[k] != 0) components.join(row, local[A.column[k]]);
      sum += A.value[k];
      magnitude += std::abs(A.value[k]);
    }
    labels[row] = std::abs(sum) > zero_row_sum * magnitude ? anchored : rows.first() + row;
  }

  // The least label crosses one rank's part of a region in each round.
  for (bool changed = true; rows.communicator().any(changed);) {
    std::vector<GlobalIndex> least = map.with_ghosts(labels);
    for (Index i = 0; i < map.size(); ++i) least[components.of(i)] = std::min(least[components.of(i)], least[i]);
    changed = false;
    for (Index row = 0; row < A.rows(); ++row) {
      changed |= std::exchange(labels[row], least[components.of(row)]) != least[components.of(row)];
    }
  }
  return labels;
}

/// Collective.
std::vector<float> over_largest(const std::vector<Real>& values, const Communicator& communicator) {
  const auto count = static_cast<Index>(values.size());
  const auto parts = in_parts<Real>(count, [&](Index i, Real& most) { most = std::max(most, values[i]); });
  const Real largest = communicator.max(parts.empty() ? 0 : std::ranges::max(parts));
  return tabulate(count, [&](Index i) { return static_cast<float>(values[i] / largest); });
}

}  // namespace

SingularRegions find_singular_regions(const Distribution& rows, const CsrMatrix& matrix) {
  const std::vector<GlobalIndex> labels = label_regions(rows, matrix);
  std::vector<GlobalIndex> firsts;
  for (Index row = 0; row < rows.owned(); ++row) {
    if (labels[row] == rows.first() + row) firsts.push_back(labels[row]);
  }
  firsts = rows.communicator().all_gather_lists(firsts).values;

  SingularRegions regions{.count = static_cast<int>(firsts.size())};
  for (const GlobalIndex label : labels) {
    const auto region = std::ranges::lower_bound(firsts, label) - firsts.begin();
    regions.of_row.push_back(label == anchored ? -1 : static_cast<Index>(region));
  }
  return regions;
}

ListedRegions::ListedRegions(Device& device, const Ragged<Index>& rows) : device_(&device), rows_(device, rows.values) {
  std::vector<Index> regions;
  for (Index region = 0; region < rows.size(); ++region) regions.resize(rows.start[region + 1], region);
  regions_ = Array(device, regions);

  constexpr Offset longest_run = 32;
  std::vector<Offset> terms = rows.start;
  do {
    Ragged<Index> runs;
    for (Index region = 0; region < rows.size(); ++region) {
      Offset first = terms[region];
      do {
        runs.values.push_back(static_cast<Index>(first));
        first += longest_run;
      } while (first < terms[region + 1]);
      runs.close_list();
    }
    runs.values.push_back(static_cast<Index>(terms.back()));
    terms = runs.start;
    stages_.push_back({{device, runs.values}, {device, terms.back()}});
  } while (terms.back() > rows.size());
}

template <class T>
void ListedRegions::sum(View<const float> w, View<T> x, std::span<Real> sums) {
  const auto run = [&]<class Term>(Stage& stage, Offset terms, RunSums<Term> kernel) {
    const auto runs = static_cast<Index>(stage.sums.size());
    kernel.start = stage.start.view();
    kernel.sums = stage.sums.view();
    kernel.rows_per_run = static_cast<double>(terms) / runs;
    launch(*device_, {0, runs}, kernel);
  };
  run(stages_.front(), rows_.size(), RunSums<T>{.rows = rows_.view(), .w = {.weights = w}, .x = x});
  for (std::size_t i = 1; i < stages_.size(); ++i)
    run(stages_[i], stages_[i - 1].sums.size(), RunSums<Real>{.x = stages_[i - 1].sums.view()});
  device_->copy(stages_.back().sums.data(), sums.size_bytes(), sums.data(), Stream::main);
  device_->wait(Stream::main);
}

template <class T>
void ListedRegions::subtract(std::span<const Real> a, View<const float> w, View<T> x) {
  Array<Real>& of_region = stages_.back().sums;
  of_region.upload(a);
  launch(*device_, {0, static_cast<Index>(rows_.size())},
         ListShift<T>{rows_.view(), regions_.view(), of_region.view(), {.weights = w}, x});
}

NullSpace::NullSpace(Device& device, const Distribution& rows, const SingularRegions& regions,
                     const std::vector<Real>& volumes)
    : device_(device), rows_(rows), region_volumes_(regions.count, 0), sums_(regions.count) {
  if (regions.count == 0) return;
  const std::vector<float> relative = over_largest(volumes, rows.communicator());
  struct Run {
    int region;
    Real volume;
    bool is_even;  ///< Whether all its rows have the largest volume.
  };
  const auto add_row = [&](Index row, std::vector<Run>& runs) {
    const int region = regions.of_row.empty() ? 0 : regions.of_row[row];
    const Real volume = relative.empty() ? 1 : relative[row];
    if (runs.empty() || runs.back().region != region) runs.push_back({region, 0, true});
    runs.back().volume += volume;
    runs.back().is_even &= volume == 1;
  };
  const std::vector<Run> runs = collect<Run>(rows.owned(), add_row);
  for (const Run& run : runs) {
    if (run.region >= 0) region_volumes_[run.region] += run.volume;
  }
  rows.communicator().sum(region_volumes_);
  if (!std::ranges::all_of(runs, &Run::is_even)) volumes_ = Array(device, relative);

  largest_ = static_cast<int>(std::ranges::max_element(region_volumes_) - region_volumes_.begin());
  if (std::ranges::count(runs, largest_, &Run::region) == std::ssize(runs) || regions.of_row.empty()) return;
  in_largest_ = {device,
                 tabulate(rows.owned(), [&](Index row) { return regions.of_row[row] == largest_ ? 1.0F : 0.0F; })};
  const std::vector<Index> listed = collect<Index>(rows.owned(), [&](Index row, std::vector<Index>& found) {
    if (regions.of_row[row] >= 0 && regions.of_row[row] != largest_) found.push_back(row);
  });
  if (listed.empty()) return;
  others_.emplace(device, group_by(listed, regions.count, [&](Index row) { return regions.of_row[row]; }));
}

template <class T>
Real NullSpace::shift_regions(View<const float> weights, View<const float> shares, View<T> x) {
  if (region_count() == 0) return 0;
  const Range all{0, rows_.owned()};
  std::ranges::fill(sums_, 0);
  if (others_) others_->sum(weights, x, sums_);
  sums_[largest_] = reduce(device_, all, RegionSum<T>{{in_largest_.view(), weights}, x}).sum(0);
  rows_.communicator().sum(sums_);
  Real largest = 0;
  for (int region = 0; region < region_count(); ++region) {
    largest = std::max(largest, std::abs(sums_[region]));
    sums_[region] /= region_volumes_[region];
  }
  if (others_) others_->subtract(sums_, shares, x);
  launch(device_, all, RegionShift<T>{static_cast<T>(sums_[largest_]), {in_largest_.view(), shares}, x});
  return largest;
}

template Real NullSpace::shift_regions(View<const float>, View<const float>, View<float>);
template Real NullSpace::shift_regions(View<const float>, View<const float>, View<double>);

}  // namespace eddyline
