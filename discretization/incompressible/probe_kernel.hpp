#pragma once

#include "core/device/kernel.hpp"
#include "core/memory/view.hpp"

namespace eddyline {

/// The part that one cell has in a probe's values.
struct ProbeWeight {
  Index row;
  Real velocity;
  Real pressure;
};

/// For each probe, four weighted sums over its cells: three of velocity, one of pressure.
struct SampleProbes {
  static constexpr std::string_view name = "sample_probes";
  static constexpr Family family = Family::spmv;
  static constexpr int values_per_probe = 4;
  View<const Offset> start;
  View<const ProbeWeight> weights;
  float cells_per_probe;
  FieldView<const Real> u;
  View<const Real> p;
  View<Real> values;

  Cost cost_per_row() const {
    return {.bytes = cells_per_probe * (sizeof(ProbeWeight) + values_per_probe * sizeof(Real)) + sizeof(Offset),
            .flops = 2.0 * values_per_probe * cells_per_probe};
  }

  HOST_DEVICE void operator()(Index probe) const {
    Vec<Real, values_per_probe> sum{};
    for (Offset k = start[probe]; k < start[probe + 1]; ++k) {
      const ProbeWeight weight = weights[k];
      UNROLL for (int i = 0; i < 3; ++i) sum[i] += i < u.components ? weight.velocity * u.component(i)[weight.row] : 0;
      sum[3] += weight.pressure * p[weight.row];
    }
    UNROLL for (int i = 0; i < values_per_probe; ++i) values.store(Offset{probe} * values_per_probe + i, sum[i]);
  }
};

}  // namespace eddyline
