/// The coarse matrix R A P, a row at a time: first the row of R A, which is never stored, and then that times P. Sums
/// are in double precision or finer, so that the null space of A reaches the coarsest level.
#pragma once

#include <algorithm>
#include <bit>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "kernels/amg/prolongation_kernels.hpp"

namespace eddyline {

/// The rank's rows of A, followed by those of its ghosts.
struct OverlappingRows {
  Index rows;
  StoredRows own;
  ListedRows<Real> imported;

  template <class Visit>
  HOST_DEVICE void for_each(Index row, const Visit& visit) const {
    row < rows ? own.for_each(row, visit) : imported.for_each(row - rows, visit);
  }
};

/// Dense rows for each of the host's threads to sum in.
class RowSumPool {
 public:
  struct Sums;

  RowSumPool(Index fine_columns, Index coarse_columns);
  ~RowSumPool();

  Sums& of_this_thread();

 private:
  Index fine_columns_;
  Index coarse_columns_;
  std::mutex mutex_;
  std::map<std::thread::id, std::unique_ptr<Sums>> sums_;
};

/// Keeps the rows that were made to be counted, as far as there is room. The others are made again.
struct KeptRows {
  Index room = 0;
  View<Index> count;  ///< Of the entries so far.
  View<Index> place;  ///< Of each row, or `no_index`.
  View<Index> columns;
  View<Real> values;
};

/// Without `values` it counts the entries of each row, and must then run again with `columns`. On the host, a row of
/// this kernel is several of the product; galerkin_product.cuh has its shape on a GPU.
struct GalerkinProduct {
  static constexpr std::string_view name = "galerkin_product";
  static constexpr Family family = Family::spmv;
  Index coarse_rows;
  Index fine_columns;
  Index coarse_columns;
  PatternView R;  ///< Its values are those of P.
  View<const Index> R_length;
  OverlappingRows A;
  Prolongation P;
  RowSumPool* pool;                       ///< On the host.
  View<const std::int16_t> row_exponent;  ///< On a GPU; see `SmoothProlongation`.
  KeptRows kept;

  View<Index> length;
  PatternView result;
  View<Index> columns;  ///< Not given if they are stored already.
  View<Real> values;
  View<Real> magnitude;  ///< Of the terms of each row of R A.

  Index rows_of_task() const {
    return pool != nullptr ? static_cast<Index>(std::bit_floor(std::clamp<unsigned>(coarse_rows / 1024, 1, 256))) : 1;
  }
  Index tasks() const { return round_up(coarse_rows, rows_of_task()) / rows_of_task(); }

  Cost cost_per_row() const {
    const double rows = R.entries_per_row * static_cast<double>(rows_of_task());
    return {.bytes = rows * (A.own.bytes() / 4 + 16), .flops = 4 * rows * A.own.pattern.entries_per_row};
  }

  /// Returns false if the row was not kept.
  HOST_DEVICE bool store_kept(Index row) const {
    const Index first = kept.place[row];
    if (first == no_index) return false;
    const Slots<Index> slots = result.slots_of(row);
    for (int k = 0, end = length[row]; k < slots.count; ++k) {
      columns.store(slots.first + Offset{k} * slots.height, k < end ? kept.columns[first + k] : row);
      values.store(slots.first + Offset{k} * slots.height, k < end ? kept.values[first + k] : padding_value);
    }
    return true;
  }

  void operator()(Index task) const;
};

}  // namespace eddyline
