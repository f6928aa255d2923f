#pragma once

#include "discretization/operators/deferred_diffusion.hpp"
#include "discretization/operators/filter.hpp"
#include "discretization/operators/stability.hpp"

namespace eddyline {

/// The kernels that follow the velocity gradient, in one pass, so that what they share is read once. The totals are
/// those of `StabilityBounds`, which only blocks find here, and then the filter's loss.
template <class Faces, class Bounds, class T = typename Faces::Value, int D = Faces::dimension>
struct FindDeferredTerms {
  static constexpr std::string_view name = "viscous_terms";
  static constexpr Family family = Family::spmv;
  using Result = Totals<3, 3>;
  Faces faces;
  Bounds bounds;                 ///< Left out without its f.
  FindTwoCellWaves<Faces> gate;  ///< Likewise.
  DeferredStress<Faces> stress;  ///< Left out without its source.

  Cost cost_per_row() const {
    if (!stress.source) return gate.cost_per_row(faces);
    const Cost own = stress.cost_per_row();
    const double filter_bytes = gate.f ? D * (sizeof(T) + sizeof(typename Faces::Frozen)) : 0;
    const Cost more = faces.cost({.arrays = gate.f || bounds.f}, filter_bytes, 6 * D + 10);
    return {own.bytes + more.bytes - faces.cost({}, 0, 0).bytes, own.flops + more.flops};
  }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    using Frozen = typename Faces::Frozen;
    const auto cell = faces.cell(row);
    if constexpr (Faces::is_structured) {
      if (bounds.f) bounds.find(cell, row, totals);
    }
    const auto source = stress.source ? stress.rate(cell, row) : Vec<Lanes<Frozen, Row>, D>{};
    if (gate.f) totals.add(2, gate.find(cell, row));
    if (stress.source) stress.source.store(row, source);
  }
};

}  // namespace eddyline
