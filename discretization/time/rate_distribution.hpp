/// How the cells' own limits of an explicit step are spread.
#pragma once

#include <array>
#include <cmath>

#include "core/device/launch.hpp"
#include "discretization/fields/cells.hpp"
#include "discretization/fields/vectors.hpp"

namespace eddyline {

/// Counts the cells whose rate is above each threshold, sums the logarithm of the diffusive rates, and
/// counts the cells in which anything happens, which those in a solid do not.
template <class T>
struct CountRates {
  static constexpr std::string_view name = "rate_histogram";
  static constexpr Family family = Family::dot;
  static constexpr int bins = 14;
  using Result = Totals<bins + 2>;

  FieldView<const T> rates;  ///< Of convection and of diffusion.
  Real diffusion_weight;
  FieldView<const T> u;  ///< If these two are given, a cell counts as its kinetic energy.
  View<const float> volumes;
  Vec<Real, bins> thresholds;

  static Cost cost_per_row() { return {.bytes = 2 * sizeof(T), .flops = 2 * bins + 20}; }

  HOST_DEVICE void operator()(Index row, Result& totals) const {
    const Real diffusion = rates.component(1)[row];
    const Real rate = rates.component(0)[row] + diffusion_weight * diffusion;
    const Real weight = volumes ? volumes[row] * dot(load_vector(u, row), load_vector(u, row)) : 1;
    UNROLL for (int i = 0; i < bins; ++i) totals.add(i, rate > thresholds[i] ? weight : 0);
    if (rate + diffusion == 0) return;
    // Whole numbers sum to the same on any ranks.
    totals.add(bins, diffusion > 0 ? ilogb(diffusion) : -1000);
    totals.add(bins + 1, weight);
  }
};

/// Of convection + diffusion_weight diffusion, by a histogram in powers of two below `largest`.
class RateDistribution {
 public:
  /// Collective.
  template <class T>
  RateDistribution(const Cells& cells, FieldView<T> rates, Real diffusion_weight, Real largest, FieldView<T> u = {},
                   View<const float> volumes = {})
      : largest_(largest) {
    CountRates<T> kernel{rates, diffusion_weight, u, volumes};
    for (int i = 0; i < kernel.bins; ++i) kernel.thresholds[i] = largest * std::exp2(-octaves[i]);
    counts_ = reduce(cells.device(), cells.communicator(), cells.rows(), kernel);
    cells_ = counts_.values[octaves.size() + 1];
  }

  /// The rate that this many per cent of the cells stay below.
  Real percentile(Real percent) const {
    const Real above = (1 - percent / 100) * cells_;
    Real count = 0;
    Real octave = 0;
    for (std::size_t i = 0; i < octaves.size(); ++i) {
      if (counts_.values[i] > above)
        return largest_ * std::exp2(-std::lerp(octave, octaves[i], (above - count) / (counts_.values[i] - count)));
      count = counts_.values[i];
      octave = octaves[i];
    }
    return largest_ * std::exp2(-octave);
  }

  /// The geometric mean of the diffusive rates.
  Real typical_diffusion() const { return cells_ > 0 ? std::exp2(counts_.values[octaves.size()] / cells_ + 0.5) : 0; }

 private:
  static constexpr std::array<Real, CountRates<Real>::bins> octaves{0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4, 5, 6, 7, 9, 12, 16};

  Real largest_;
  Real cells_ = 0;
  CountRates<Real>::Result counts_;
};

}  // namespace eddyline
