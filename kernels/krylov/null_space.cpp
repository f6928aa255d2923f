#include "kernels/krylov/null_space.hpp"

#include <algorithm>

#include "core/device/launch.hpp"
#include "core/disjoint_sets.hpp"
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

void ListedRegions::sum(View<const float> w, View<const Real> x, std::span<Real> sums) {
  RunSums kernel{.rows = rows_.view(), .w = {.weights = w}, .x = x};
  Offset terms = rows_.size();
  for (Stage& stage : stages_) {
    const auto runs = static_cast<Index>(stage.sums.size());
    kernel.start = stage.start.view();
    kernel.sums = stage.sums.view();
    kernel.rows_per_run = static_cast<double>(std::exchange(terms, runs)) / runs;
    launch(*device_, {0, runs}, kernel);
    kernel = {.x = stage.sums.view()};
  }
  device_->copy(stages_.back().sums.data(), sums.size_bytes(), sums.data(), Stream::main);
  device_->wait(Stream::main);
}

void ListedRegions::subtract(std::span<const Real> a, View<const float> w, View<Real> x) {
  Array<Real>& of_region = stages_.back().sums;
  of_region.upload(a);
  launch(*device_, {0, static_cast<Index>(rows_.size())},
         ListShift{rows_.view(), regions_.view(), of_region.view(), {.weights = w}, x});
}

NullSpace::NullSpace(Device& device, const Distribution& rows, const SingularRegions& regions,
                     const std::vector<Real>& volumes)
    : device_(device), rows_(rows), region_volumes_(regions.count, 0), sums_(regions.count) {
  if (regions.count == 0) return;
  const Real largest = rows.communicator().max(volumes.empty() ? 0 : std::ranges::max(volumes));
  std::vector<float> relative(volumes.size());
  std::ranges::transform(volumes, relative.begin(), [&](Real volume) { return static_cast<float>(volume / largest); });
  const bool is_uniform = regions.of_row.empty() && relative.empty();
  if (is_uniform) region_volumes_[0] = rows.owned();
  for (Index row = 0; !is_uniform && row < rows.owned(); ++row) {
    const int region = regions.of_row.empty() ? 0 : regions.of_row[row];
    if (region >= 0) region_volumes_[region] += relative.empty() ? 1 : relative[row];
  }
  rows.communicator().sum(region_volumes_);
  if (std::ranges::count(relative, 1.0F) < std::ssize(relative)) volumes_ = Array(device, relative);

  largest_ = static_cast<int>(std::ranges::max_element(region_volumes_) - region_volumes_.begin());
  std::vector<float> inside;
  std::vector<Index> listed;
  for (Index row = 0; row < std::ssize(regions.of_row); ++row) {
    inside.push_back(regions.of_row[row] == largest_ ? 1 : 0);
    if (regions.of_row[row] >= 0 && regions.of_row[row] != largest_) listed.push_back(row);
  }
  if (std::ranges::count(inside, 0.0F) > 0) in_largest_ = Array(device, inside);
  if (listed.empty()) return;
  others_.emplace(device, group_by(listed, regions.count, [&](Index row) { return regions.of_row[row]; }));
}

Real NullSpace::make_compatible(View<Real> b) { return shift_regions({}, volumes_.view(), b); }

void NullSpace::remove_mean(View<Real> x) { shift_regions(volumes_.view(), {}, x); }

Real NullSpace::shift_regions(View<const float> weights, View<const float> shares, View<Real> x) {
  if (region_count() == 0) return 0;
  const Range all{0, rows_.owned()};
  std::ranges::fill(sums_, 0);
  if (others_) others_->sum(weights, x, sums_);
  sums_[largest_] = reduce(device_, all, RegionSum{{in_largest_.view(), weights}, x}).sum(0);
  rows_.communicator().sum(sums_);
  Real largest = 0;
  for (int region = 0; region < region_count(); ++region) {
    largest = std::max(largest, std::abs(sums_[region]));
    sums_[region] /= region_volumes_[region];
  }
  if (others_) others_->subtract(sums_, shares, x);
  launch(device_, all, RegionShift{sums_[largest_], {in_largest_.view(), shares}, x});
  return largest;
}

}  // namespace eddyline
