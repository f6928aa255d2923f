#pragma once

#include <array>
#include <optional>

#include "core/parallel/deferred_totals.hpp"
#include "discretization/fields/state.hpp"
#include "discretization/grids/geometry.hpp"
#include "discretization/operators/conjugate_residual.hpp"
#include "discretization/transport/momentum.hpp"
#include "discretization/transport/scalar_kernels.hpp"

namespace eddyline {

/// A scalar that the flow carries. It takes half a step before the velocity's and half a step after (Strang splitting),
/// each with fluxes that are free of divergence. It stays bounded and conserved for any step. Every call is collective.
template <class T>
class ScalarTransport final : public Stateful {
 public:
  /// Throws `InputError` if a source or a boundary's value is not finite.
  ScalarTransport(Geometry& geometry, OnePhaseMomentum<T>& momentum, const ScalarSettings& settings, State<T>& state,
                  FieldRegistry& registry);

  void start();
  /// Throws `ComputationError` if it is not finite, or if a solve fails.
  void take_half_step();

  /// From a snapshot without a scalar, it starts.
  void restore(const Snapshot& snapshot) override;

  /// Finds the mean and the limits, after `update_viscosity`.
  void add_totals(DeferredTotals& totals);
  const ScalarLimits& limits() const { return limits_; }
  /// The longest step that resolves buoyancy waves, and diffusion in a typical cell.
  Real longest_step() const;
  /// As `Momentum::spectral_radii`, for the waves. Returns this rank's largest.
  Real find_rates(FieldView<T> rates);
  Real mean() const { return mean_; }

  /// This rank's `SumExchange` of a boundary.
  Totals<3> exchange_on(Index boundary);

  /// The inverse of the time in which sources and fluxes would buoy fluid at rest across its cell.
  Real heating_rate() const { return heating_rate_; }

  View<T> values() { return x_.view(); }
  ScalarBoundaryView boundary() const;

 private:
  /// What only a step with stiff cells needs.
  struct Implicit {
    Implicit(const Cells& cells, Index cells_and_ghosts);

    Field<T> theta;
    Array<T> shift;
    Array<float> diagonal;
    Array<T> w;
    Array<T> convected;
    Array<T> inverse_share;  ///< With solids.
    ConjugateResidual solver;
  };

  void store_boundaries_and_source();
  void set_ghosts(View<T> x) const;
  /// Returns the number of stages of full length that make up a span, and sets the coefficients for them.
  int plan_stages(Real span, Real explicit_rate, ScalarCoefficients<T>& coefficients);
  /// Gives the stage its w and its convected value.
  void solve(const ScalarCoefficients<T>& coefficients, Real size, ScalarStage<T>& stage);
  /// Takes back what the residuals have added on this rank, without leaving a range.
  void redistribute(Real surplus, Real lowest, Real highest);

  Geometry& geometry_;
  const Cells& cells_;
  const Boundaries& boundaries_;
  const WallModel<T>& wall_model_;
  std::unique_ptr<ScalarTerms<T>> terms_;
  ScalarSettings settings_;
  State<T>& state_;
  std::unique_ptr<MassMatrix> mass_;  ///< For explicit stages. An implicit one takes the true volumes as they are.
  Real heating_rate_ = 0;
  Real mean_ = 0;
  ScalarLimits limits_;
  Real fastest_gain_ = 0;  ///< By the source.
  Real fastest_loss_ = 0;

  Array<T> x_;
  std::array<Array<T>, 2> stages_;
  Array<T> mirror_;
  Field<T> rates_;
  std::optional<Implicit> implicit_;
  Array<T> weights_;
  Array<T> source_;  ///< Empty if it is zero.
  Array<WallFace> walls_;
  Array<ScalarFace> faces_;
};

}  // namespace eddyline
