/// The loops that run a kernel on the host.
#pragma once

#include <algorithm>

#include <numeric>
#include <vector>
#include "core/device/tile.hpp"
#include "core/parallel/threads.hpp"

namespace eddyline::cpu {

/// Four doubles fill a 256-bit register. A kernel of floats asks for eight with `static constexpr int lanes`, or has
/// them from its `faces`.
template <class K>
constexpr int lanes_of() {
  if constexpr (requires { K::lanes; }) return K::lanes;
  if constexpr (requires { decltype(K::faces)::lanes; }) return decltype(K::faces)::lanes;
  return 4;
}

template <class Number, Tiled K>
__attribute__((noinline)) void run_tiles(Range rows, const K kernel, Real* result) {
  alignas(64) typename K::Scratch scratch;
  typename K::Result::template Of<Number> of_lanes;
  for (Index row = rows.begin; row < rows.end; ++row)
    kernel(row, HostTeam<Number>{std::min(row + 1, rows.end - 1)}, scratch, of_lanes);
  typename K::Result totals;
  for (int i = 0; i < totals.count; ++i) {
    Real lanes[Site<Number>::lanes];
    Site<Number>::store(of_lanes.values[i], lanes);
    for (const Real lane : lanes) totals.merge(i, lane);
  }
  std::copy_n(totals.values, totals.count, result);
}

/// One row at a time, as a GPU's threads see them. A reduction leaves its totals in `result`.
template <Kernel K>
__attribute__((noinline)) void run_rows(Range rows, const K kernel, [[maybe_unused]] Real* result) {
  if constexpr (Reduction<K>) {
    typename K::Result totals;
    for (Index row = rows.begin; row < rows.end; ++row) kernel(row, totals);
    std::copy_n(totals.values, totals.count, result);
  } else {
    for (Index row = rows.begin; row < rows.end; ++row) kernel(row);
  }
}

/// A pack of rows at a time, if the kernel is a template on its row. A kernel on a sliced matrix needs `rows` to begin
/// with a slice.
template <Kernel K>
__attribute__((noinline)) void run_packs(Range rows, const K& given, Real* result) {
  constexpr int W = lanes_of<K>();
  const K kernel = given;  // No store can touch this copy, so its members stay in registers.
  const Index packed_end = rows.end - rows.size() % W;
  if constexpr (Reduction<K>) {
    using PackedTotals = typename K::Result::template Of<Pack<Real, 4>>;
    if constexpr (std::is_invocable_v<K, Rows<W>, PackedTotals&>) {
      PackedTotals packed;
      for (Index row = rows.begin; row < packed_end; row += W) kernel(Rows<W>{row}, packed);
      typename K::Result totals;
      run_rows({packed_end, rows.end}, given, totals.values);
      for (int i = 0; i < totals.count; ++i) {
        for (int lane = 0; lane < 4; ++lane) totals.merge(i, packed.values[i].lanes[lane]);
      }
      std::copy_n(totals.values, totals.count, result);
      return;
    }
  } else if constexpr (std::is_invocable_v<K, Rows<W>>) {
    for (Index row = rows.begin; row < packed_end; row += W) kernel(Rows<W>{row});
    rows.begin = packed_end;
  }
  run_rows(rows, given, result);
}

template <Tiled K>
void run_rows(Range rows, const K kernel, Real* result) {
  run_tiles<Real>(rows, kernel, result);
}

template <Tiled K>
void run_packs(Range rows, const K& given, Real* result) {
  run_tiles<Pack<Real, 4>>(rows, given, result);
}

/// The rows that repay the waking of a thread. They are whole slices and whole packs.
template <Kernel K>
Index grain_of(const K& kernel) {
  constexpr double worthwhile_cost = 128e3;
  const Cost cost = kernel.cost_per_row();
  const auto rows = static_cast<Index>(worthwhile_cost / std::max(8.0, cost.bytes + cost.flops)) + 1;
  return round_up<Index>(rows, std::lcm(32, lanes_of<K>()));
}

/// Shares the rows among the threads. A reduction is summed in parts of a fixed size, which are merged in order, so
/// its bits do not depend on the number of threads.
template <Kernel K>
void run(Range rows, const K& kernel, Real* result) {
  if constexpr (Reduction<K>) {
    using Result = typename K::Result;
    constexpr Index part = Tiled<K> ? 8 : round_up(2048, std::lcm(32, lanes_of<K>()));
    thread_local std::vector<Result> kept;
    std::vector<Result>& of_parts = kept;  // That of the calling thread.
    of_parts.resize((rows.size() - 1) / part + 1);
    const Index grain = Tiled<K> ? part : round_up(grain_of(kernel), part);
    for_each_span(rows, grain, Tiled<K> ? Load::uneven : Load::even, [&](Range span) {
      for (Index first = span.begin; first < span.end; first += std::min(part, span.end - first)) {
        const Range some{first, first + std::min(part, span.end - first)};
        run_packs(some, kernel, of_parts[(first - rows.begin) / part].values);
      }
    });
    Result totals;
    for (const Result& of_part : of_parts) {
      for (int i = 0; i < Result::count; ++i) totals.merge(i, of_part.values[i]);
    }
    std::copy_n(totals.values, totals.count, result);
  } else {
    for_each_span(rows, grain_of(kernel), Load::even, [&](Range span) { run_packs(span, kernel, result); });
  }
}

}  // namespace eddyline::cpu
