#include "kernels/amg/galerkin_product.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>
#include <vector>

namespace eddyline {

/// Zeros whose pages exist only once they are touched: a thread meets a narrow band of the columns.
template <class T>
class UntouchedZeros {
 public:
  explicit UntouchedZeros(std::size_t count) : data_(static_cast<T*>(std::calloc(count, sizeof(T))), std::free) {
    if (!data_) throw std::bad_alloc();
  }
  T* data() const { return data_.get(); }

 private:
  std::unique_ptr<T, void (*)(void*)> data_;
};

/// A sparse row that is summed in a dense one (Gustavson 1978).
struct RowSum {
  Real* sum;
  bool* is_met;
  Index* met;
  Index count = 0;

  HOST_INLINE void add(Index column, Real term) {
    met[count] = column;
    count += is_met[column] ? 0 : 1;
    is_met[column] = true;
    sum[column] += term;
  }

  /// Calls `visit(column, sum)` in the order in which they were met, and leaves zeros.
  template <class Visit>
  HOST_INLINE void drain(const Visit& visit) const {
    for (Index k = 0; k < count; ++k) {
      const Index column = met[k];
      is_met[column] = false;
      visit(column, std::exchange(sum[column], 0));
    }
  }
};

struct DenseRow {
  explicit DenseRow(std::size_t columns) : sum(columns + 1), is_met(columns + 1), met(columns + 1) {}

  RowSum start() const { return {sum.data(), is_met.data(), met.data()}; }

  UntouchedZeros<Real> sum;
  UntouchedZeros<bool> is_met;
  UntouchedZeros<Index> met;
};

struct RowSumPool::Sums {
  DenseRow fine;
  DenseRow coarse;
  std::vector<RowEntry<float>> terms;  ///< The rows of P that a row of R A meets, end to end,
  std::vector<Real> factors;           ///< and for each term its entry of R A.
  std::vector<std::pair<Index, Index>> order;
  std::vector<RowEntry<Real>> made;
};

namespace {

/// Asks for a fine row of P and of A. In a sliced matrix, each entry of a row lies in a cache line of its own.
HOST_INLINE void prefetch_rows(const GalerkinProduct& kernel, Index row) {
  __builtin_prefetch(kernel.P[row].entries);
  if (row >= kernel.A.rows) return;
  const Slots<Index> slots = kernel.A.own.pattern.slots_of(row);
  for (int k = 0; k < slots.count; ++k) {
    __builtin_prefetch(kernel.A.own.value.data + slots.first + k * slots.height);
    if (!slots.consecutive) __builtin_prefetch(slots.columns.data + k * slots.height);
  }
}

/// Each loop is long, or of a length that repeats, so that the CPU has many loads in flight.
RowSum multiply_row(const GalerkinProduct& kernel, Index row, RowSumPool::Sums& sums) {
  constexpr int batch = Prolongation::batch;
  const auto make_room = [&](std::size_t rows_of_P) {
    if (sums.terms.size() >= rows_of_P * Prolongation::longest_row) return;
    sums.terms.resize(2 * rows_of_P * Prolongation::longest_row);
    sums.factors.resize(sums.terms.size());
  };
  const Index* const middle = kernel.R.slots_of(row).columns.data;
  const Index length = kernel.R_length[row];
  const int height = kernel.R.height;
  make_room(length);
  Real* factors = sums.factors.data();
  for (Index k = 0; k < length; ++k) prefetch_rows(kernel, middle[k * height]);
  for (Index k = 0; k < length; ++k) factors[k] = kernel.P.at(middle[k * height], row);

  RowSum RA = sums.fine.start();
  Real magnitude = 0;
  for (Index k = 0; k < length; ++k) {
    const Real r = factors[k];
    Real of_row = 0;
    kernel.A.for_each(middle[k * height], [&](Index column, Real a) {
      RA.add(column, r * a);
      of_row += std::abs(r * a);
    });
    magnitude += of_row;
  }
  kernel.magnitude.store(row, magnitude);

  for (Index k = 0; k < RA.count; ++k) __builtin_prefetch(kernel.P[RA.met[k]].entries);
  make_room(RA.count);
  factors = sums.factors.data();
  RowEntry<float>* const terms = sums.terms.data();
  Offset count = 0;
  RA.drain([&](Index column, Real ra) {
    const Prolongation::Row of_P = kernel.P[column];
    const auto copy_batch = [&](int first) {
      std::memcpy(terms + count + first, of_P.entries + first, batch * sizeof *terms);
      std::fill_n(factors + count + first, batch, ra);
    };
    copy_batch(0);
    if (of_P.length > batch) copy_batch(batch);
    count += of_P.length;
  });
  RowSum RAP = sums.coarse.start();
  for (Offset k = 0; k < count; ++k) RAP.add(terms[k].column, factors[k] * terms[k].value);
  return RAP;
}

/// Counts the entries of the rows in `sums.order`, and keeps them if there is room.
void count_and_keep(const GalerkinProduct& kernel, RowSumPool::Sums& sums) {
  sums.made.clear();
  for (const auto& [middle, row] : sums.order) {
    const RowSum sum = multiply_row(kernel, row, sums);
    sum.drain([&](Index column, Real value) { sums.made.push_back({column, value}); });
    kernel.length.store(row, sum.count);
  }
  const KeptRows& kept = kernel.kept;
  const Offset count = std::ssize(sums.made);
  const bool may_fit = atomic_load(kept.count.data) + count <= kept.room;
  Index place = may_fit ? atomic_add(kept.count.data, static_cast<Index>(count)) : no_index;
  const bool fits = may_fit && place + count <= kept.room;
  for (Index k = 0; fits && k < count; ++k) {
    kept.columns.store(place + k, sums.made[k].column);
    kept.values.store(place + k, sums.made[k].value);
  }
  for (const auto& [middle, row] : sums.order)
    kept.place.store(row, fits ? std::exchange(place, place + kernel.length[row]) : no_index);
}

void multiply_into_slots(const GalerkinProduct& kernel, Index row, RowSumPool::Sums& sums) {
  const Slots<Index> slots = kernel.result.slots_of(row);
  int k = 0;
  const auto store = [&](Index column, Real value) {
    if (kernel.columns) kernel.columns.store(slots.first + k * slots.height, column);
    kernel.values.store(slots.first + k++ * slots.height, value);
  };
  multiply_row(kernel, row, sums).drain(store);
  while (k < slots.count) store(row, padding_value);
}

}  // namespace

RowSumPool::RowSumPool(Index fine_columns, Index coarse_columns)
    : fine_columns_(fine_columns), coarse_columns_(coarse_columns) {}

RowSumPool::~RowSumPool() = default;

RowSumPool::Sums& RowSumPool::of_this_thread() {
  const std::lock_guard lock(mutex_);
  std::unique_ptr<Sums>& sums = sums_[std::this_thread::get_id()];
  if (!sums) sums = std::make_unique<Sums>(Sums{DenseRow(fine_columns_), DenseRow(coarse_columns_)});
  return *sums;
}

void GalerkinProduct::operator()(Index task) const {
  const GalerkinProduct kernel = *this;  // No store can touch this copy.
  RowSumPool::Sums& sums = pool->of_this_thread();
  // Rows are numbered by their lengths. In the order of their fine rows, they find those in the cache.
  sums.order.clear();
  for (Index row = task * rows_of_task(); row < std::min((task + 1) * rows_of_task(), coarse_rows); ++row) {
    if (!columns || !store_kept(row))
      sums.order.emplace_back(R_length[row] > 0 ? R.slots_of(row)[R_length[row] / 2].column : 0, row);
  }
  std::ranges::sort(sums.order);
  if (!values) return count_and_keep(kernel, sums);
  for (const auto& [middle, row] : sums.order) multiply_into_slots(kernel, row, sums);
}

}  // namespace eddyline
