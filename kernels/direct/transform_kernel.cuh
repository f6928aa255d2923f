/// The transform on a GPU: a block of threads holds a tile of lines in its shared memory.
#pragma once

#include <bit>

#include "core/device/cuda/cuda_launch.cuh"
#include "core/device/cuda/shared_memory.cuh"
#include "kernels/direct/transform_kernel.hpp"

namespace eddyline::direct {

constexpr int most_tile_threads = 512;

/// See `HostLines`.
template <class T>
struct BlockLines {
  using Number = T;
  static constexpr int modes_at_once = dense_padding;

  int bits;  ///< The tile has 2^bits columns.
  int pitch;
  Index first;
  Index count;
  Index length;

  template <class Visit>
  __device__ __forceinline__ void for_each(Index items, const Visit& visit) const {
    const int column = 2 * threadIdx.x & ((1 << bits) - 1);
#pragma unroll 1
    for (Index item = threadIdx.x >> (bits - 1); item < items; item += blockDim.x >> (bits - 1)) visit(item, column);
    __syncthreads();
  }

  __device__ __forceinline__ void load(const Passage<const T>& from, T* tile) const {
    if (count < 1 << bits) {
      for (Index entry = threadIdx.x; entry < length * pitch; entry += blockDim.x) tile[entry] = 0;
      __syncthreads();
    }
    for_each_cell(from, tile, [](const T* cell, T* entry) { cuda::copy_to_shared(cell, entry); });
    cuda::wait_for_copies();
  }
  __device__ __forceinline__ void store(T* tile, const Passage<T>& to) const {
    for_each_cell(to, tile, [](T* cell, const T* entry) { *cell = *entry; });
  }
  __device__ __forceinline__ void add(T* tile, const Passage<T>& to) const {
    for_each_cell(to, tile, [](T* cell, const T* entry) { *cell += *entry; });
  }

 private:
  /// Neighbouring threads take neighbours in the vector. Each takes every so manyth cell of a line, and that number is
  /// even, so it moves through a folded tile in equal steps too.
  template <class Value, class Move>
  __device__ __forceinline__ void for_each_cell(const Passage<Value>& passage, T* tile, const Move& move) const {
    const Lines& lines = passage.lines;
    const int thread_bits = 31 - __clz(blockDim.x);
    const bool is_across = lines.are_interleaved() && !lines.starts;
    const int along_bits = is_across ? thread_bits - bits : max(4, thread_bits - bits);
    const Index along = 1 << along_bits;
    const Index start = is_across ? threadIdx.x >> bits : threadIdx.x & (along - 1);
    const Index entry_step = pitch * (passage.place_of(start + along, length) - passage.place_of(start, length));
    int column = is_across ? threadIdx.x & ((1 << bits) - 1) : threadIdx.x >> along_bits;
    for (; column < count; column += blockDim.x >> along_bits) {
      const Lines::Line line = lines[first + column];
      T* entry = tile + passage.place_of(start, length) * pitch + column;
      if (lines.starts) {
        Value* const cell = passage.values.data + line.offset + lines.within(0, start);
#pragma unroll 8
        for (Index j = start; j < length; j += along, entry += entry_step)
          move(cell + __ldg(line.starts.data + (j >> lines.shifts[0])), entry);
      } else {
        Value* cell = passage.values.data + line.offset + Offset{start} * lines.steps[0];
        const Offset cell_step = Offset{along} * lines.steps[0];
#pragma unroll 8
        for (Index j = start; j < length; j += along, entry += entry_step, cell += cell_step) move(cell, entry);
      }
    }
  }
};

template <class T>
__global__ void __launch_bounds__(most_tile_threads, sizeof(T) == 4 ? 2 : 1)
    transform_tiles(const __grid_constant__ Transform<T> kernel, const int bits, const int pitch) {
  extern __shared__ __align__(16) unsigned char tile_bytes[];
  const Index first = blockIdx.x << bits;
  const BlockLines<T> team{bits, pitch, first, min(1 << bits, kernel.line_count - first), kernel.modes.length};
  kernel.run(team, reinterpret_cast<T*>(tile_bytes));
}

/// A row of a tile fills the banks of shared memory, if that leaves room for three tiles on a multiprocessor and makes
/// enough of them. Two more columns keep the cells of one line in different banks.
template <class T>
void launch_tuned(Range /*rows*/, const Transform<T>& kernel, cudaStream_t stream) {
  constexpr int enough_tiles = 256;
  constexpr int entries_per_thread = 32;
  static const int most_bytes = cuda::allow_all_shared_memory(transform_tiles<T>);
  const bool is_across = kernel.from.lines.are_interleaved() && kernel.to.lines.are_interleaved();
  const auto pitch_of = [&](int columns) { return is_across || columns < 8 ? columns : columns + 2; };
  const auto bytes_of = [&](int columns) {
    return (kernel.modes.matrix ? 2 : 1) * kernel.modes.length * pitch_of(columns) * static_cast<int>(sizeof(T));
  };
  int columns = 128 / sizeof(T);
  while (columns > 2 && bytes_of(columns) > most_bytes / 3) columns /= 2;
  while (columns > (is_across ? 8 : 2) && kernel.line_count < columns * enough_tiles) columns /= 2;
  const unsigned wanted = columns * kernel.modes.length / entries_per_thread;
  const int threads = std::clamp<int>(std::bit_floor(wanted), 64, most_tile_threads);
  const int tiles = cuda::blocks_for(Range{0, kernel.line_count}, columns);
  transform_tiles<<<tiles, threads, bytes_of(columns), stream>>>(kernel, std::countr_zero<unsigned>(columns),
                                                                 pitch_of(columns));
}

}  // namespace eddyline::direct
