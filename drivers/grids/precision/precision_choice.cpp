#include "drivers/grids/precision/precision_choice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/math/random.hpp"
#include "drivers/grids/precision/grid_survey.hpp"

namespace eddyline {
namespace {

using Reason = PrecisionReason;

/// A float has seven digits. A step's change of a field keeps three of them at this share of the field.
constexpr Real least_change = 1e-4;
/// Of the initial velocity over the speed. A step makes a part of it.
constexpr Real least_disturbance = 1e-3;
/// Of the scalar's range over its size. A scalar may creep in one region while it is stirred in another.
constexpr Real least_scalar_range = 0.1;
/// Of the usual step. The pressure's round-off grows as the step shrinks.
constexpr Real shortest_step = 1e-3;
/// Of the pressure solves: about ten times the round-off of a flux.
constexpr Real tightest_tolerance = 1e-6;
/// Smaller grids fit the cache of a CPU, and wait for the launches of a GPU.
constexpr double fewest_cells = 1e5;
/// The pressure's difference across a cell loses a digit for each factor of ten. A few such cells are slivers.
constexpr Real largest_aspect_ratio = 100;
constexpr Real most_stretched_share = 0.01;

/// In SI units. Products such as V u^2 then stay well within the range of a float.
struct Scales {
  Real least;
  Real most;

  bool exclude(Real size) const { return size != 0 && !(size >= least && size <= most); }
};
constexpr Scales lengths{1e-6, 1e5};
constexpr Scales speeds{1e-6, 1e6};
constexpr Scales scalars{1e-9, 1e9};

constexpr const char* precision_name = "precision";

constexpr std::array<std::string_view, 15> explanations{
    "numerics.precision says so",
    "nothing so far calls for double",
    "the checkpoint's run had it",
    "two-phase and compressible flow need it",
    "the grid is adaptive",
    "the pressure tolerance is tight",
    "the grid is small",
    "the cells are very stretched",
    "the sizes of the cells, the speeds or the scalar are extreme for single precision",
    "the scalar varies little against its size",
    "the initial velocity has a disturbance that is small against it",
    "a step is far shorter than the flow allows",
    "a step changes the velocity very little",
    "a step changes the scalar very little",
    "the pressure is large against what moves the fluid"};
static_assert(explanations.size() == static_cast<std::size_t>(Reason::large_pressure) + 1);

/// The range of what a case gives, at the same points on every rank.
class Samples {
 public:
  explicit Samples(const Bounds& box) : box_(box) {}

  /// It may be empty, or have no value somewhere.
  void include(const ScalarFunction& function) {
    constexpr int points = 2048;
    for (int point = 0; function && point < points; ++point) {
      Vec3 x = box_.lower;
      for (int i = 0; i < 3; ++i) x[i] += std::abs(random_number(point, i)) * (box_.upper[i] - box_.lower[i]);
      const Real value = function(x);
      if (!std::isfinite(value)) continue;
      lowest_ = std::min(lowest_, value);
      highest_ = std::max(highest_, value);
    }
  }

  Real range() const { return std::max(0.0, highest_ - lowest_); }
  Real size() const { return highest_ < lowest_ ? 0 : std::max(highest_, -lowest_); }

 private:
  Bounds box_;
  Real lowest_ = Bounds::far;
  Real highest_ = -Bounds::far;
};

std::optional<Reason> judge_scalar(const Case& definition, const Bounds& box) {
  const std::optional<ScalarSettings>& scalar = definition.flow.scalar;
  if (!scalar) return {};
  Samples given(box);
  given.include(scalar->initial ? scalar->initial : [&](const Vec3& /*x*/) { return scalar->reference; });
  for (const BoundaryEntry& boundary : definition.boundaries) given.include(boundary.condition.scalar.value);
  if (given.range() < least_scalar_range * given.size()) return Reason::scalar_offset;
  if (scalars.exclude(given.size())) return Reason::extreme_scale;
  return {};
}

/// Rounding the initial velocity would spoil such a disturbance before any step could show it.
std::optional<Reason> judge_disturbances(const InitialVelocity& initial, const Bounds& box) {
  std::vector<Real> disturbances;
  Real speed = 0;
  for (int axis = 0; axis < 3; ++axis) {
    Samples component(box);
    component.include([&](const Vec3& x) { return initial.velocity.at(x, 0)[axis]; });
    disturbances.push_back(component.range());
    speed = std::max(speed, component.size());
  }
  if (initial.perturbation) {
    Samples eddies(box);
    eddies.include(initial.perturbation->size);
    for (Real& disturbance : disturbances) disturbance += eddies.size();
  }
  constexpr Real round_off = 1e-15;
  const auto is_small = [&](Real size) { return size > round_off * speed && size < least_disturbance * speed; };
  if (std::ranges::any_of(disturbances, is_small)) return Reason::small_disturbance;
  return {};
}

std::optional<Reason> judge_grid(const GridSurvey& survey) {
  if (survey.stretched_share > most_stretched_share) return Reason::stretched_cells;
  if (lengths.exclude(survey.thinnest) || lengths.exclude(survey.longest)) return Reason::extreme_scale;
  return {};
}

}  // namespace

std::string_view PrecisionChoice::explanation() const {
  return explanations.at(static_cast<int>(is_outdated() ? Reason::harmless : reason));
}

std::string PrecisionChoice::describe() const { return fmt::format("Precision: {}, since {}", word(), explanation()); }

void PrecisionChoice::save(Snapshot::Table& numbers) const {
  numbers[precision_name] = {precision == Precision::fp32 ? 32.0 : 64.0, static_cast<Real>(reason),
                             static_cast<Real>(since_step)};
}

PrecisionChoice PrecisionChoice::resumed_from(const Snapshot::Table& numbers) const {
  if (!is_provisional()) return *this;
  if (!numbers.contains(precision_name)) return {.reason = Reason::checkpoint};
  const std::vector<Real>& saved = saved_entry(numbers, precision_name, 3);
  const bool is_single = saved[0] == 32;
  const bool has_reason = saved[1] > static_cast<Real>(Reason::harmless) && saved[1] < explanations.size();
  if (!is_single && (!has_reason || saved[2] == 0)) return {.reason = Reason::checkpoint};
  if (!has_reason) return *this;
  return {is_single ? Precision::fp32 : Precision::fp64, static_cast<Reason>(saved[1]), static_cast<long>(saved[2])};
}

PrecisionChoice choose_precision(const Case& definition, double cells) {
  const FlowSettings& flow = definition.flow;
  if (flow.numerics.precision) return {*flow.numerics.precision};
  if (flow.phases || flow.compressible) return {.reason = Reason::physics};
  if (definition.adapt) return {.reason = Reason::adaptive_grid};
  if (flow.pressure.tolerance < tightest_tolerance) return {.reason = Reason::tight_tolerance};
  if (cells < fewest_cells) return {.reason = Reason::small_grid};
  return {Precision::fp32, Reason::harmless};
}

PrecisionChoice choose_precision(const Case& definition, const Grid& grid, const Communicator& communicator) {
  const PrecisionChoice choice = choose_precision(definition, static_cast<double>(grid.cell_count()));
  if (!choice.is_provisional()) return choice;
  const GridSurvey survey = survey_grid(grid, largest_aspect_ratio, communicator);
  for (const std::optional<Reason> reason : {judge_grid(survey), judge_scalar(definition, survey.centres),
                                             judge_disturbances(definition.flow.initial, survey.centres)}) {
    if (reason) return {.reason = *reason};
  }
  return choice;
}

std::optional<Reason> judge_speed(Real speed) {
  if (speeds.exclude(speed)) return Reason::extreme_scale;
  return {};
}

std::optional<Reason> judge_step(Real dt, Real usual_dt) {
  if (std::isfinite(usual_dt) && dt < shortest_step * usual_dt) return Reason::short_step;
  return {};
}

std::optional<Reason> judge_change(const StepChange& change) {
  if (change.velocity_change < least_change * change.speed) return Reason::slow_velocity;
  if (change.velocity_change < least_change * change.pressure_push) return Reason::large_pressure;
  if (change.scalar_change < least_change * change.scalar) return Reason::slow_scalar;
  if (scalars.exclude(change.scalar)) return Reason::extreme_scale;
  return judge_speed(change.speed);
}

}  // namespace eddyline
