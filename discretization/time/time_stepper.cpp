#include "discretization/time/time_stepper.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include <limits>
#include "core/log.hpp"
#include "discretization/fields/cell_values.hpp"

namespace eddyline {
namespace {

/// How many explicit steps an implicit one must replace, to be taken up and to be kept. It costs about two of them.
constexpr Real gain_to_begin = 2.5;
constexpr Real gain_to_continue = 0.7 * gain_to_begin;
/// Cells beyond this many times the bulk's Courant number may hold a hundredth of the kinetic energy. Slivers hold far
/// less. The few cells of a nozzle or a jet do not, and so stay clear of the implicit scheme's upwinding.
constexpr Real outlier_ratio = 1.5;
/// The step over the Rhie-Chow time scale. It is about the count of steps in which the pressure of stiff cells settles.
constexpr Real settling_steps = 24;
/// The step times a typical cell's bound of diffusion. The time scale is then that of its explicit step.
constexpr Real most_diffusion = 15;
/// The step times the flow's frequency. The midpoint rule then errs by 0.3% in a phase or a rate of decay.
constexpr Real most_phase = 0.2;
/// The share of the accurate Courant number that a typical cell may have, while the fastest ones go beyond it.
constexpr Real typical_share = 0.7;
/// The step times the rate of decay of a deferred term. The next step may be longer, and 2 is the limit.
constexpr Real euler_limit = 1.5;

constexpr std::string_view name_of(TimeScheme scheme) {
  return scheme == TimeScheme::rk3 ? "rk3" : scheme == TimeScheme::ab2 ? "ab2" : "rk4";
}

/// The Rhie-Chow time of an explicit step, over the step. It costs kinetic energy, so it is short where the grid gives
/// the pressure little cause to alternate. The schemes that take up an earlier stage's rate need the longest one, and
/// so does a subgrid model on a uniform grid, which cannot see the energy that gathers in the shortest waves.
Real rhie_chow_share(TimeScheme scheme, Regularity grid, bool has_subgrid_model) {
  if (scheme == TimeScheme::rk3 || scheme == TimeScheme::ab2 || grid == Regularity::irregular) return 1.0 / 4;
  return grid == Regularity::cut_or_refined ? 1.0 / 8 : has_subgrid_model ? 1.0 / 4 : 1.0 / 48;
}

}  // namespace

template <class T>
TimeStepper<T>::TimeStepper(const SchemeSettings& settings, Real upwind, std::optional<Real> damping_time,
                            Equations<T>& equations, OnePhaseMomentum<T>& momentum, Projection<T>& projection)
    : settings_(settings),
      damping_time_(damping_time),
      rhie_chow_share_(
          rhie_chow_share(settings.scheme, equations.geometry->regularity(), momentum.has_subgrid_model())),
      equations_(equations),
      momentum_(momentum),
      projection_(projection),
      explicit_(make_integrator(settings.scheme, equations, momentum, projection)) {
  // Upwinding takes steps of Euler's method, which at a large share must be shorter.
  const StabilityLimits limits = explicit_->limits();
  courant_ = settings.cfl.value_or(limits.accurate / std::max(1.0, 1.5 * upwind));
  const Real longest = std::clamp(limits.accurate / (1.5 * upwind), courant_, std::max(courant_, limits.convection));
  weights_ = {1 / settings.cfl.value_or(longest), 1 / limits.diffusion};
}

template <class T>
Real TimeStepper<T>::fastest_lagged_rate() const {
  constexpr Real unlimited = std::numeric_limits<float>::max();
  if (!was_implicit_ && explicit_->limits().convection <= euler_limit) return unlimited;
  return std::min((was_implicit_ ? euler_limit / 2 : euler_limit) / equations_.state.nominal_dt, unlimited);
}

template <class T>
Real TimeStepper<T>::explicit_step(const SpectralRadii& radii) const {
  const Real typical = typical_share * courant_ / radii.typical_convection();
  return std::min(1 / radii.weighted, std::max(courant_ / radii.convection, typical));
}

template <class T>
RateDistribution TimeStepper<T>::distribution(Bound bound, const SpectralRadii& radii) {
  State<T>& s = equations_.state;
  const bool is_whole = bound == Bound::explicit_step;
  const Real weight = is_whole ? weights_.convection : 1 / courant_;
  momentum_.spectral_radii(s.u.view(), s.f.view(), {weight, 1, is_whole}, spare_velocity().view());
  return {equations_.cells, spare_velocity().view(), is_whole ? weights_.diffusion : 0,
          is_whole ? radii.weighted : weight * radii.convection};
}

template <class T>
void TimeStepper<T>::find_steady_step(const SpectralRadii& radii) {
  const RateDistribution rates = distribution(Bound::convection, radii);
  Real bulk = rates.percentile(settings_.percentile);
  if (const Real largest = radii.convection / courant_; largest > outlier_ratio * bulk) {
    const Cells& cells = equations_.cells;
    if (volumes_.size() != cells.count()) volumes_ = {cells.device(), converted<float>(fluid_weights(cells))};
    const RateDistribution by_energy(cells, spare_velocity().view(), 0, largest, equations_.state.u.view(),
                                     volumes_.view());
    bulk = std::max(bulk, by_energy.percentile(99) / outlier_ratio);
  }
  steady_step_ = 1 / std::max(bulk, rates.typical_diffusion() / most_diffusion);
  has_steady_step_ = true;
}

template <class T>
Real TimeStepper<T>::bulk_step(const SpectralRadii& radii) {
  if (!has_steady_step_) find_steady_step(radii);
  const Real frequency = was_implicit_ ? implicit_->frequency() : 0;
  return std::min(steady_step_, std::max(most_phase / frequency, explicit_step(radii)));
}

template <class T>
Real TimeStepper<T>::longest_step(const SpectralRadii& radii, Real limit) {
  const long step = equations_.state.clock.step;
  const Real stable = std::min(explicit_step(radii), limit);
  if (settings_.scheme == TimeScheme::implicit) return std::min(bulk_step(radii), limit);
  if (!may_be_implicit() || (!takes_long_steps_ && step < next_look_)) return stable;

  const Real bulk = std::min({bulk_step(radii), limit, damping_time_ ? settling_steps * *damping_time_ : limit});
  const bool pays = bulk > (takes_long_steps_ ? gain_to_continue : gain_to_begin) * stable;
  if (takes_long_steps_ && !pays) patience_ *= 2;
  takes_long_steps_ = pays;
  next_look_ = pays ? step : step + patience_;
  return pays ? bulk : stable;
}

/// The margin keeps a fixed step near the limit from changing its scheme all the time.
template <class T>
bool TimeStepper<T>::is_implicit(const SpectralRadii& radii, Real nominal_dt) const {
  if (settings_.scheme != TimeScheme::automatic) return settings_.scheme == TimeScheme::implicit;
  const bool is_at_limit = nominal_dt == explicit_step(radii);
  return !is_at_limit && nominal_dt * radii.weighted > (was_implicit_ ? 0.7 : 1);
}

template <class T>
std::string TimeStepper<T>::describe(const SpectralRadii& radii, Real dt) {
  const bool is_long = takes_long_steps_ || is_implicit(radii, dt);
  std::string text = fmt::format("Time scheme: {}{}\n", is_long ? "implicit" : name_of(settings_.scheme),
                                 settings_.scheme == TimeScheme::automatic ? " for now, chosen automatically" : "");
  if (radii.weighted == 0) return text;
  const RateDistribution rates = distribution(Bound::explicit_step, radii);
  return text +
         fmt::format(
             "Explicit limits of the cells: all allow {:.2g} s, 99.9% {:.2g} s, 97% {:.2g} s and half {:.2g} s\n",
             1 / radii.weighted, 1 / rates.percentile(99.9), 1 / rates.percentile(97), 1 / rates.percentile(50));
}

template <class T>
ImplicitScheme<T>& TimeStepper<T>::implicit_scheme() {
  return implicit_ ? *implicit_ : implicit_.emplace(equations_, momentum_, projection_, spare_velocity());
}

template <class T>
StepTally TimeStepper<T>::advance(const Clock& begin, const SpectralRadii& radii) {
  const bool continues = std::exchange(was_implicit_, is_implicit(radii, equations_.state.nominal_dt));
  if (settings_.scheme == TimeScheme::automatic && std::exchange(announced_implicit_, was_implicit_) != was_implicit_) {
    log::info("from step {} on, the time scheme is {}", begin.step + 1, was_implicit_ ? "implicit" : "rk4");
  }
  const Real nominal_dt = equations_.state.nominal_dt;
  if (was_implicit_ && !has_steady_step_) find_steady_step(radii);
  has_steady_step_ = false;
  if (!was_implicit_) {
    const Real accurate_dt = std::min(nominal_dt, std::max(courant_, explicit_->limits().accurate) / radii.convection);
    return explicit_->advance(begin, nominal_dt * radii.convection,
                              damping_time_.value_or(rhie_chow_share_ * accurate_dt));
  }

  // The pressure of stiff cells depends on the time scale, and follows it slowly. So it is set by the step that the
  // flow will allow, and does not grow with the short ones of a start.
  const Real tau = std::min(nominal_dt / 4, std::max(nominal_dt, steady_step_) / settling_steps);
  return implicit_scheme().advance(begin, damping_time_.value_or(tau), continues);
}

template <class T>
void TimeStepper<T>::save(Snapshot& snapshot) const {
  if (was_implicit_) implicit_->save(snapshot);
}

template <class T>
void TimeStepper<T>::save_choice(Snapshot& snapshot) const {
  if (may_be_implicit())
    snapshot.numbers["step_choice"] = {takes_long_steps_ ? 1.0 : 0.0, static_cast<Real>(next_look_),
                                       static_cast<Real>(patience_), announced_implicit_ ? 1.0 : 0.0};
}

template <class T>
void TimeStepper<T>::restore(const Snapshot& snapshot) {
  has_steady_step_ = false;
  was_implicit_ = may_be_implicit() && snapshot.cell_faces.contains("earlier_flux");
  if (was_implicit_) implicit_scheme().restore(snapshot);
  if (!may_be_implicit() || !snapshot.numbers.contains("step_choice")) return;
  const std::vector<Real>& saved = saved_entry(snapshot.numbers, "step_choice", 4);
  announced_implicit_ = saved[3] != 0;
  takes_long_steps_ = saved[0] != 0;
  next_look_ = static_cast<long>(saved[1]);
  patience_ = static_cast<long>(saved[2]);
}

template class TimeStepper<float>;
template class TimeStepper<double>;

}  // namespace eddyline
