#include "drivers/simulation/time_loop.hpp"

#include "core/log.hpp"
#include "core/stopwatch.hpp"
#include "discretization/fields/diagnosis.hpp"
#include "discretization/input/placing.hpp"

namespace eddyline {
namespace {

/// The loop's entry among a snapshot's numbers.
constexpr const char* tally_name = "tally";
constexpr std::size_t tally_length = 7;

/// The state is trimmed where a checkpoint is likely, whether one is written or not, so that a restart stays exact. The
/// steps of a run depend on those times already. The next few pressure solves take longer, so it is done rarely.
constexpr long steps_between_trims = 256;
constexpr const char* trim_name = "next_trim";

constexpr const char* pace_hint = "coarsen the mesh there, check the units and time.end, or give time.max_steps";

/// What would slow every step of a GPU is done on these only: the first few, and then every eighth.
bool is_sampled(long steps_taken) { return steps_taken < 3 || steps_taken % 8 == 0; }

}  // namespace

TimeLoop::TimeLoop(Simulation& simulation)
    : simulation_(simulation), schedule_(simulation.definition().time, simulation.definition().output) {}

void TimeLoop::take_readings() {
  const Problem& problem = simulation_.problem();
  clock_ = simulation_.flow().clock();
  readings_.values.clear();
  readings_.add_count(static_cast<Real>(clock_.step), "step");
  readings_.add(clock_.time, "time");
  readings_.add(clock_.dt, "dt");
  readings_.add(report_.kinetic_energy, "kinetic_energy");
  readings_.add(report_.divergence, "divergence");
  readings_.add_count(report_.pressure_iterations, "pressure_iterations");
  if (has_outflow(problem.settings.boundaries) && !problem.settings.compressible)
    readings_.add(report_.backflow, "backflow");
  if (problem.adaptation) readings_.add_count(static_cast<Real>(problem.grid->cell_count()), "cells");
  simulation_.flow().measure(readings_);
  readings_.complete(simulation_.communicator());
}

template <class Step>
void TimeLoop::measure(const Step& step) {
  Device& device = simulation_.device();
  const bool is_timed = device.kind() != DeviceKind::gpu || is_sampled(timing_.steps);
  const Stopwatch watch;
  if (is_timed) device.set_timing(true);
  report_ = step();
  take_readings();
  if (is_timed) {
    device.wait(Stream::main);
    timing_.timed_seconds += watch.seconds();
    device.set_timing(false);
  }
  timing_.seconds += watch.seconds();
  pressure_work_.solves += report_.pressure_solves;
  pressure_work_.iterations += report_.pressure_iterations;
}

void TimeLoop::start() {
  reset_timing();
  with_place({simulation_.definition().file.string()}, [&] { measure([&] { return simulation_.start(); }); });
}

void TimeLoop::advance() {
  const Real before = clock_.time;
  measure([&] {
    simulation_.adapt();
    const StepReport report = simulation_.advance(next_step());
    return simulation_.start_anew_if_due() ? simulation_.advance(next_step()) : report;
  });
  ++timing_.steps;
  timing_.cell_steps += static_cast<double>(simulation_.grid().cell_count());
  if (clock_.step >= next_trim_ && schedule_.lands_on_event(before, clock_.time)) {
    simulation_.flow().trim_state();
    next_trim_ = clock_.step + steps_between_trims;
  }
}

void TimeLoop::restore(const Snapshot& snapshot) {
  const auto entry = snapshot.numbers.find(tally_name);
  if (entry == snapshot.numbers.end() || entry->second.size() != tally_length) {
    throw InputError({}, "the saved state lacks the counters of its run");
  }
  const std::vector<Real>& tally = entry->second;
  report_ = {tally[0], tally[1], tally[2], static_cast<int>(tally[3]), static_cast<int>(tally[4])};
  pressure_work_ = {static_cast<long>(tally[5]), static_cast<long>(tally[6])};
  next_trim_ =
      snapshot.numbers.contains(trim_name) ? static_cast<long>(saved_entry(snapshot.numbers, trim_name, 1)[0]) : 0;
  simulation_.restore(snapshot);
  take_readings();
  reset_timing();
}

Snapshot TimeLoop::save() {
  Snapshot snapshot = simulation_.save();
  snapshot.numbers[tally_name] = {report_.kinetic_energy,
                                  report_.divergence,
                                  report_.backflow,
                                  static_cast<Real>(report_.pressure_solves),
                                  static_cast<Real>(report_.pressure_iterations),
                                  static_cast<Real>(pressure_work_.solves),
                                  static_cast<Real>(pressure_work_.iterations)};
  snapshot.numbers[trim_name] = {static_cast<Real>(next_trim_)};
  return snapshot;
}

void TimeLoop::reset_timing() {
  simulation_.device().profile().reset();
  timing_ = {};
}

bool TimeLoop::is_out_of_reach(Real dt) const {
  const TimeSettings& time = simulation_.definition().time;
  return !time.max_steps && time.end - clock_.time > TimeSettings::most_steps * dt;
}

std::string TimeLoop::describe_pace(Real dt) {
  return fmt::format("the automatic step of {:.3g} s makes {:.3g} steps to time.end. The least stable is {}", dt,
                     (simulation_.definition().time.end - clock_.time) / dt,
                     to_string(simulation_.flow().limiting_cell().cell));
}

void TimeLoop::require_reachable_end() {
  Flow& flow = simulation_.flow();
  if (simulation_.definition().time.step || !is_out_of_reach(flow.stable_step())) return;
  if (const Real longest = flow.longest_fixed_step(); is_out_of_reach(longest))
    throw InputError({simulation_.definition().file.string()}, describe_pace(longest), pace_hint);
}

TimeStep TimeLoop::next_step() {
  if (!simulation_.definition().time.step) {
    // A flow that starts from rest shows its step only later. A brief drop of the step leaves its mean as it was.
    constexpr long steps_between_looks = 1000;
    const Real dt = simulation_.flow().automatic_step();
    if (clock_.step > 0 && clock_.step % steps_between_looks == 0 && is_out_of_reach(dt) &&
        is_out_of_reach(clock_.time / static_cast<Real>(clock_.step))) {
      throw ComputationError(fmt::format("at step {} {}", clock_.step, describe_pace(dt)), pace_hint);
    }
    return schedule_.automatic_step(clock(), dt);
  }
  const TimeStep step = schedule_.fixed_step(clock());
  if (!has_warned_ && is_sampled(timing_.steps)) warn_if_unstable(step.dt);
  return step;
}

void TimeLoop::warn_if_unstable(Real dt) {
  const Real stable = simulation_.flow().longest_fixed_step();
  if (dt <= stable) return;
  log::warning(
      "at step {} the fixed step of {:.4g} s exceeds the stable one, {:.4g} s: the run may blow up, or be inaccurate",
      clock().step + 1, dt, stable);
  has_warned_ = true;
}

}  // namespace eddyline
