#pragma once

#include <array>

#include "core/parallel/deferred_totals.hpp"
#include "discretization/fields/state.hpp"
#include "discretization/grids/geometry.hpp"
#include "discretization/transport/momentum.hpp"
#include "discretization/transport/scalar_kernels.hpp"

namespace eddyline {

/// A scalar that the flow carries. It takes half a step before the velocity's and half a step after (Strang splitting),
/// each with fluxes that are free of divergence. Every call is collective.
template <class T>
class ScalarTransport final : public Stateful {
 public:
  /// Throws `InputError` if a source or a boundary's value is not finite.
  ScalarTransport(Geometry& geometry, OnePhaseMomentum<T>& momentum, const ScalarSettings& settings, State<T>& state,
                  FieldRegistry& registry);

  void start();
  void take_half_step();

  /// From a snapshot without a scalar, it starts.
  void restore(const Snapshot& snapshot) override;

  /// After `update_viscosity`. They are this rank's.
  ScalarLimits limits(FieldView<T> rates);

  /// Finds the mean.
  void add_totals(DeferredTotals& totals);
  Real mean() const { return mean_; }

  /// This rank's `SumExchange` of a boundary.
  Totals<3> exchange_on(Index boundary);

  /// The inverse of the time in which sources and fluxes would buoy fluid at rest across its cell.
  Real heating_rate() const { return heating_rate_; }

  View<T> values() { return x_.view(); }
  std::vector<Real> download() const { return converted<Real>(x_.download(0, cells_.count())); }
  ScalarBoundaryView boundary() const;

 private:
  void store_boundaries_and_source();
  void set_ghosts(View<T> x) const;

  const Cells& cells_;
  const Boundaries& boundaries_;
  const WallModel<T>& wall_model_;
  std::unique_ptr<ScalarTerms<T>> terms_;
  ScalarSettings settings_;
  State<T>& state_;
  Real heating_rate_ = 0;
  Real mean_ = 0;

  Array<T> x_;
  std::array<Array<T>, 2> stages_;
  Array<T> weights_;
  Array<T> source_;  ///< Empty if it is zero.
  Array<WallFace> walls_;
  Array<ScalarFace> faces_;
};

}  // namespace eddyline
