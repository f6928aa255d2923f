#pragma once

#include "core/device/kernel.hpp"
#include "core/memory/view.hpp"

namespace eddyline {

/// The part that one cell has in a probe's values.
struct ProbeWeight {
  Index row;
  Real quadratic;
  Real linear;
};

template <class T>
struct ProbedField {
  View<const T> values;
  bool is_linear = false;
};

/// For each probe, a weighted sum of each field over its cells.
template <class T>
struct SampleProbes {
  static constexpr std::string_view name = "sample_probes";
  static constexpr Family family = Family::spmv;
  static constexpr int most_fields = 8;
  View<const Offset> start;
  View<const ProbeWeight> weights;
  float cells_per_probe;
  Vec<ProbedField<T>, most_fields> fields;
  int count;
  View<Real> values;  ///< Those of each probe in turn.

  Cost cost_per_row() const {
    return {.bytes = cells_per_probe * (sizeof(ProbeWeight) + count * sizeof(T)) + sizeof(Offset),
            .flops = 2.0 * count * cells_per_probe};
  }

  HOST_DEVICE void operator()(Index probe) const {
    Vec<Real, most_fields> sum{};
    for (Offset k = start[probe]; k < start[probe + 1]; ++k) {
      const ProbeWeight weight = weights[k];
      UNROLL for (int i = 0; i < most_fields; ++i) {
        sum[i] +=
            i < count ? (fields[i].is_linear ? weight.linear : weight.quadratic) * fields[i].values[weight.row] : 0;
      }
    }
    UNROLL for (int i = 0; i < most_fields; ++i) {
      if (i < count) values.store(Offset{probe} * count + i, sum[i]);
    }
  }
};

}  // namespace eddyline
