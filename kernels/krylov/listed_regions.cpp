#include "kernels/krylov/listed_regions.hpp"

#include "core/device/launch.hpp"
#include "kernels/krylov/solver_kernels.hpp"

namespace eddyline {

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

}  // namespace eddyline
