#include "kernels/amg/galerkin_product.hpp"

#include "kernels/matrices/csr_algebra.hpp"

namespace eddyline {
namespace {

Array<Index> upload_starts(Device& device, const std::vector<Offset>& start) {
  checked_index(start.back());
  return {device, std::vector<Index>(start.begin(), start.end())};
}

double mean_length(const Ragged<Index>& pattern) {
  return static_cast<double>(pattern.start.back()) / std::max(pattern.size(), 1);
}

/// Most rows are one chunk, and a team is about as large as a right row. With fewer than 16 threads a chunk, a block
/// works on more rows than the cache serves; a small result gets more, to fill the GPU. The sums and columns of a block
/// of 256 threads stay within 48 kB.
ChunkShape chunk_shape(const Ragged<Index>& result, const Ragged<Index>& right) {
  constexpr int block_size = 256;
  constexpr int entries_per_thread = 16;
  constexpr Offset enough_threads = 400'000;
  ChunkShape shape{.team_size = 4};
  const int wanted_width = static_cast<int>(1.5 * mean_length(result)) + 8;
  while (shape.team_size < 32 &&
         (shape.team_size < 0.8 * mean_length(right) || shape.team_size * entries_per_thread < wanted_width)) {
    shape.team_size *= 2;
  }
  const Offset threads = std::clamp<Offset>(enough_threads / std::max(result.size(), 1), 16, block_size);
  while (shape.teams * shape.team_size < threads) shape.teams *= 2;
  shape.width = std::min(wanted_width, shape.team_size * entries_per_thread);
  return shape;
}

}  // namespace

GalerkinProduct::GalerkinProduct(Device& device, const GalerkinPlan& plan, double entries_per_row)
    : device_(&device),
      communicator_(plan.ghost_rows->communicator()),
      fine_rows_(plan.AP.size()),
      coarse_rows_(plan.coarse.size()),
      first_aggregate_(device, plan.aggregate),
      aggregate_(device, plan.aggregate),
      first_diagonal_(device, fine_rows_),
      growth_(device, fine_rows_),
      place_(device, device.kind() == DeviceKind::cpu ? plan.columns : 0),
      diagonal_(device, fine_rows_),
      P_{upload_starts(device, plan.P.start),
         {device, plan.P.values},
         {device, std::max(plan.ghost_rows->size(), plan.ghost_columns->size())}},
      R_start_(upload_starts(device, plan.R.start)),
      R_entries_(device, plan.R.values),
      targets_(device, plan.targets),
      contribution_start_(upload_starts(device, plan.contributions.start)),
      contributions_(device, plan.contributions.values),
      ghost_rows_(device, *plan.ghost_rows, 1),
      ghost_columns_(device, *plan.ghost_columns, 1),
      ghost_parts_(device, *plan.ghost_parts, 1) {
  // A P would be the largest matrix of all. Where the rows of A are short, a GPU repeats its terms instead.
  if (device.kind() == DeviceKind::cpu || entries_per_row > 8)
    AP_ = upload_product(plan.AP, plan.P, plan.AP.start.back());
  coarse_ = upload_product(plan.coarse, AP_ ? plan.AP : plan.P, plan.ghost_parts->size());
}

GalerkinProduct::Matrix GalerkinProduct::upload_product(const Ragged<Index>& pattern, const Ragged<Index>& right,
                                                        Offset values) {
  const ChunkShape shape = chunk_shape(pattern, right);
  const Offset width = device_->kind() == DeviceKind::cpu ? pattern.start.back() : shape.width;
  std::vector<Chunk> chunks;
  for (Index row = 0; row < pattern.size(); ++row) {
    for (Offset first = pattern.start[row]; first < pattern.start[row + 1]; first += width) {
      chunks.push_back({row, static_cast<Index>(first)});
    }
  }
  chunks.push_back({pattern.size(), checked_index(pattern.start.back())});
  return {upload_starts(*device_, pattern.start),
          {*device_, pattern.values},
          {*device_, values},
          {*device_, chunks},
          shape};
}

template <class Left>
SparseProduct<Left> GalerkinProduct::multiply(const Left& left, Matrix& right, double read, double count,
                                              Matrix& result) {
  const double bytes = read + static_cast<double>(3 * result.column.bytes() + result.chunks.bytes());
  const double chunks = std::max(result.all_chunks().size(), 1);
  return {left,
          right.view(),
          result.chunks.view(),
          result.shape,
          result.view(),
          place_.view(),
          {.bytes = bytes / chunks, .flops = 2 * count / chunks}};
}

void GalerkinProduct::regroup(const SourcedRows& A, std::optional<float>& usual_growth) {
  const Range all{0, fine_rows_};
  const MeasureGrowth measure{A, !std::exchange(has_run_, true), first_diagonal_.view(), diagonal_.view(),
                              growth_.view()};
  if (usual_growth) {
    launch(*device_, all, measure);
  } else {
    const auto totals = reduce(*device_, communicator_, all, measure);
    usual_growth = static_cast<float>(std::exp(totals.sum(0) / std::max(totals.sum(1), 1.0)));
  }
  launch(*device_, all,
         Regroup{A, fine_rows_, diagonal_.view(), growth_.view(), *usual_growth, P_.view(), first_aggregate_.view(),
                 aggregate_.view()});
}

void GalerkinProduct::run(const SourcedRows& A, Real max_eigenvalue, std::optional<float>& usual_growth) {
  regroup(A, usual_growth);
  const auto entries = static_cast<double>(R_entries_.size());
  const double per_fine_row = entries / std::max(fine_rows_, 1);
  const TransposedRows R{R_start_.view(), R_entries_.view(), P_.value.view()};
  launch(
      *device_, {0, fine_rows_},
      SmoothProlongation{A, aggregate_.view(), 4 / (3 * max_eigenvalue), P_.view(), static_cast<float>(per_fine_row)});
  launch(*device_, {0, coarse_rows_},
         CoarseMagnitude{R, diagonal_.view(), coarse_.value.view().from(coarse_.column.size()),
                         static_cast<float>(entries / std::max(coarse_rows_, 1))});

  const double fine_bytes = A.bytes() * fine_rows_ + entries * (sizeof(Index) + sizeof(Real));
  const double fine_terms = A.pattern.entries_per_row * entries;
  const double R_bytes = entries * (sizeof(TransposedRows::Entry) + sizeof(Real));
  const FieldView<Real> P{P_.value.data()};
  if (AP_) {
    const auto stored = static_cast<double>(AP_->column.size());
    ghost_rows_.before(P, AP_->all_chunks(), multiply(A, P_, fine_bytes, fine_terms, *AP_));
    launch(*device_, coarse_.all_chunks(),
           multiply(R, *AP_, R_bytes + stored * (sizeof(Index) + sizeof(Real)), stored * per_fine_row, coarse_));
  } else {
    ghost_rows_.before(P, coarse_.all_chunks(),
                       multiply(RestrictedRows{R, A}, P_, R_bytes + fine_bytes, fine_terms * per_fine_row, coarse_));
  }
  ghost_parts_.before(
      {coarse_.value.data()}, {0, static_cast<Index>(targets_.size())},
      AddContributions{targets_.view(), contribution_start_.view(), contributions_.view(), coarse_.value.view()});
}

}  // namespace eddyline
