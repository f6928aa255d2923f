/// The Galerkin product with a block for each coarse row, whose sums are in hash tables in shared memory. They are
/// whole multiples of 2^-59 of the row's magnitude: integers add up to the same bits in any order.
#pragma once

#include "core/device/cuda/cuda_launch.cuh"
#include "kernels/amg/galerkin_product.hpp"

namespace eddyline {

/// A sparse row that all threads of a block add to. It overflows if it would be over three quarters full, which does
/// not depend on their order.
struct SharedRow {
  static constexpr int words_per_place = 4;
  int size;
  Index* column;
  unsigned* low;
  unsigned* high;
  Index* used;  ///< The places that are taken.
  Index* count;

  __device__ SharedRow(int places, Index* words, Index* counter)
      : size(places),
        column(words),
        low(reinterpret_cast<unsigned*>(words + places)),
        high(low + places),
        used(words + 3 * places),
        count(counter) {}

  __device__ bool has_overflowed() const { return atomic_load(count) > size - size / 4; }
  __device__ long long sum_at(int place) const {
    return static_cast<long long>(static_cast<unsigned long long>(high[place]) << 32 | low[place]);
  }

  __device__ void clear() const {
    for (int place = threadIdx.x; place < size; place += blockDim.x) {
      column[place] = no_index;
      low[place] = high[place] = 0;
    }
    if (threadIdx.x == 0) *count = 0;
  }

  __device__ __forceinline__ void add(Index at, Real term) const {
    int place = __umulhi(static_cast<unsigned>(at) * 0x9e3779b1U, size);
    for (;;) {
      Index held = atomic_load(column + place);
      if (held == no_index) {
        if (has_overflowed()) return;
        held = atomicCAS(column + place, no_index, at);
        if (held == no_index) used[atomicAdd(count, 1)] = place;
      }
      if (held == no_index || held == at) break;
      if (++place < size) continue;
      if (has_overflowed()) return;
      place = 0;
    }
    // Shared memory adds 32 bits at a time.
    const auto bits = static_cast<unsigned long long>(__double2ll_rn(term));
    const auto lower = static_cast<unsigned>(bits);
    const unsigned carry = atomicAdd(low + place, lower) + lower < lower ? 1 : 0;
    atomicAdd(high + place, static_cast<unsigned>(bits >> 32) + carry);
  }
};

__device__ __forceinline__ Real power_of_two(int exponent) { return __hiloint2double((1023 + exponent) << 20, 0); }

/// The sum over a block, in a fixed order, for all its threads.
__device__ __forceinline__ Real sum_over_block(Real term) {
  __shared__ Real of_warp[cuda::largest_block / cuda::warp_size];
  for (int distance = cuda::warp_size / 2; distance > 0; distance /= 2) term += __shfl_down_sync(~0U, term, distance);
  if (threadIdx.x % cuda::warp_size == 0) of_warp[threadIdx.x / cuda::warp_size] = term;
  __syncthreads();
  Real sum = 0;
  for (unsigned warp = 0; warp < blockDim.x / cuda::warp_size; ++warp) sum += of_warp[warp];
  return sum;
}

struct GalerkinShape {
  static constexpr int batch = 8;  ///< Of loads that a thread has in flight.
  int fine_places;
  int coarse_places;
  int stripes;  ///< The threads that share a row of A.
};

/// Calls `visit(column, r a)` for the terms of a row of R A, on the threads of a block.
template <class Visit>
__device__ __forceinline__ void for_each_term(const GalerkinProduct& kernel, int stripes, Index row, Real factor,
                                              const Visit& visit) {
  constexpr int batch = GalerkinShape::batch;
  const View<const Index> of_R = kernel.R.slots_of(row).columns;
  const unsigned length = kernel.R_length[row];
  const OverlappingRows& A = kernel.A;
  for (unsigned item = threadIdx.x; item < length * stripes; item += blockDim.x) {
    const int stripe = item < length ? 0 : item / length;
    const Index middle = of_R[(item - stripe * length) * cuda::warp_size];
    if (middle >= A.rows) {
      const Real r = factor * kernel.P.at(middle, row);
      if (stripe == 0) A.for_each(middle, [&](Index column, Real a) { visit(column, r * a); });
      continue;
    }
    const Slots<Index> slots = A.own.pattern.slots_of(middle);
    const Real r = factor * kernel.P.at(middle, row);
    for (int first = stripe * batch; first < slots.count; first += stripes * batch) {
      Index column[batch];
      Real a[batch];
      UNROLL for (int j = 0; j < batch; ++j) {
        const int k = first + j;
        a[j] = k < slots.count ? A.own.value[slots.first + k * cuda::warp_size] : padding_value;
        column[j] = k < slots.count ? slots.columns[slots.consecutive ? k : k * cuda::warp_size] : 0;
      }
      UNROLL for (int j = 0; j < batch; ++j) {
        if (!is_padding(a[j])) visit(column[j] + (slots.consecutive ? slots.lane : 0), r * a[j]);
      }
    }
  }
}

/// At least the sum of the magnitudes of a row's terms, and at most twice that. For all threads of a block.
__device__ __forceinline__ Real magnitude_of(const GalerkinProduct& kernel, Index row) {
  const View<const Index> of_R = kernel.R.slots_of(row).columns;
  Real sum = 0;
  for (Index k = threadIdx.x, end = kernel.R_length[row]; k < end; k += blockDim.x) {
    const Index middle = of_R[k * cuda::warp_size];
    Real of_row = middle < kernel.A.rows ? power_of_two(kernel.row_exponent[middle] + 1) : 0;
    if (middle >= kernel.A.rows) kernel.A.for_each(middle, [&](Index /*column*/, Real a) { of_row += fabs(a); });
    sum += fabs(kernel.P.at(middle, row)) * of_row;
  }
  return sum_over_block(sum);
}

__device__ __forceinline__ void multiply_row(const GalerkinProduct& kernel, const GalerkinShape& shape, Index row) {
  extern __shared__ Index table_words[];
  __shared__ Index counts[2];
  __shared__ Index kept_at;
  const SharedRow RA(shape.fine_places, table_words, counts);
  const SharedRow RAP(shape.coarse_places, table_words + SharedRow::words_per_place * shape.fine_places, counts + 1);
  RA.clear();
  const Real magnitude = magnitude_of(kernel, row);
  if (threadIdx.x == 0) kernel.magnitude.store(row, magnitude);
  const int shift =
      magnitude > 1e-280 && magnitude < 1e300 ? 59 - ilogb(magnitude) : 0;  // The weights of P are below 4.
  const Real factor = power_of_two(shift);
  for_each_term(kernel, shape.stripes, row, factor, [&](Index column, Real term) { RA.add(column, term); });

  const KeptRows& kept = kernel.kept;
  const Offset first_slot = kernel.values ? kernel.result.slots_of(row).first : 0;
  const auto store = [&](Index k, Index column, Real value) {
    if (kernel.columns) kernel.columns.store(first_slot + Offset{k} * cuda::warp_size, column);
    kernel.values.store(first_slot + Offset{k} * cuda::warp_size, value);
  };
  // A row that is too long for its table is done in spans of columns.
  Index length = 0;
  for (Index begin = 0, width = kernel.coarse_columns; begin < kernel.coarse_columns;) {
    width = min(width, kernel.coarse_columns - begin);
    RAP.clear();
    __syncthreads();
    const auto times_P = [&](Index middle, Real ra) {
      kernel.P.for_each(middle, [&](Index column, float p) {
        if (column >= begin && column < begin + width) RAP.add(column, ra * p);
      });
    };
    if (RA.has_overflowed()) {
      for (unsigned k = threadIdx.x, end = kernel.R_length[row]; k < end * shape.stripes; k += blockDim.x) {
        const Index middle = kernel.R.slots_of(row).columns[k % end * cuda::warp_size];
        const Real r = factor * kernel.P.at(middle, row);
        unsigned entry = 0;
        kernel.A.for_each(middle, [&](Index column, Real a) {
          if (entry++ % shape.stripes == k / end) times_P(column, r * a);
        });
      }
    } else {
      for (int k = threadIdx.x, end = *RA.count; k < end; k += blockDim.x)
        times_P(RA.column[RA.used[k]], static_cast<Real>(RA.sum_at(RA.used[k])));
    }
    __syncthreads();
    const bool fits = !RAP.has_overflowed();
    const Index count = fits ? *RAP.count : 0;
    if (!kernel.values) {
      if (threadIdx.x == 0) {
        const bool is_whole = fits && width == kernel.coarse_columns && atomic_load(kept.count.data) <= kept.room;
        const Index place = is_whole ? atomicAdd(kept.count.data, count) : kept.room;
        kept_at = is_whole && place <= kept.room - count ? place : no_index;
      }
      __syncthreads();
    }
    for (int k = threadIdx.x; k < count && (kernel.values || kept_at != no_index); k += blockDim.x) {
      const Index column = RAP.column[RAP.used[k]];
      const Real value = static_cast<Real>(RAP.sum_at(RAP.used[k])) * power_of_two(-shift);
      Index before = 0;
      for (int other = 0; other < count; ++other) before += RAP.column[RAP.used[other]] < column ? 1 : 0;
      if (kernel.values) {
        store(length + before, column, value);
      } else {
        kept.columns.store(kept_at + before, column);
        kept.values.store(kept_at + before, value);
      }
    }
    length += count;
    begin += fits ? width : 0;
    width = fits ? (width < kernel.coarse_columns / 2 ? 2 * width : width) : (width + 1) / 2;
    __syncthreads();
  }

  if (kernel.values) {
    for (int k = length + threadIdx.x, end = kernel.result.slots_of(row).count; k < end; k += blockDim.x)
      store(k, row, padding_value);
  } else if (threadIdx.x == 0) {
    kernel.length.store(row, length);
    kept.place.store(row, kept_at);
  }
}

__global__ void __launch_bounds__(cuda::largest_block)
    galerkin_product(const __grid_constant__ GalerkinProduct kernel, const GalerkinShape shape) {
  for (Index row = blockIdx.x; row < kernel.coarse_rows; row += gridDim.x) {
    if (!kernel.columns || kernel.kept.place[row] == no_index) multiply_row(kernel, shape, row);
  }
}

/// A thread for each row.
__global__ void __launch_bounds__(cuda::block_size) store_kept_rows(const __grid_constant__ GalerkinProduct kernel) {
  const Index row = blockIdx.x * cuda::block_size + threadIdx.x;
  if (row < kernel.coarse_rows) kernel.store_kept(row);
}

/// The places of both tables that a block can have.
inline int most_table_places() {
  int device = 0;
  int bytes = 0;
  cuda::check(cudaGetDevice(&device), GalerkinProduct::name);
  cuda::check(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device), GalerkinProduct::name);
  bytes -= 1024;  // For the other shared variables.
  cuda::check(cudaFuncSetAttribute(galerkin_product, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes),
              GalerkinProduct::name);
  return bytes / static_cast<int>(SharedRow::words_per_place * sizeof(Index));
}

/// The tables suit a usual row. Where rows are too few to fill the GPU, they and the blocks are as large as they can
/// be.
inline void launch_tuned(Range rows, const GalerkinProduct& kernel, cudaStream_t stream) {
  constexpr Index few_rows = 4000;
  const float of_R = kernel.R.entries_per_row;
  const float of_A = kernel.A.own.pattern.entries_per_row;
  const int most = most_table_places();
  const auto places = [&](float usual, Index columns, int limit) {
    const float wanted = std::min(rows.size() < few_rows ? 1e9F : usual, 2.0F * static_cast<float>(columns));
    return std::clamp(static_cast<int>(wanted), 64, limit);
  };
  const GalerkinShape shape{places(of_R * (5 + of_A / 5), kernel.fine_columns, most - most / 8),
                            places(std::max(128.0F, of_R + 8 * of_A), kernel.coarse_columns, most / 8),
                            static_cast<int>(of_A) / GalerkinShape::batch + 1};
  int threads = rows.size() < few_rows ? cuda::largest_block : cuda::warp_size;
  while (threads < cuda::largest_block && threads < shape.fine_places / 10) threads *= 2;
  const std::size_t bytes = SharedRow::words_per_place * (shape.fine_places + shape.coarse_places) * sizeof(Index);
  if (kernel.columns)
    store_kept_rows<<<cuda::blocks_for(rows, cuda::block_size), cuda::block_size, 0, stream>>>(kernel);
  const Index blocks = kernel.columns ? std::min(rows.size(), few_rows) : rows.size();
  galerkin_product<<<blocks, threads, bytes, stream>>>(kernel, shape);
}

}  // namespace eddyline
