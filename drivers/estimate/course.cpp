#include "drivers/estimate/course.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/log.hpp"
#include "core/parallel/threads.hpp"
#include "drivers/estimate/prediction.hpp"
#include "meshes/forest/forest.hpp"

namespace eddyline {
namespace {

/// The steps of that many cells that take a second or so. Those of a small mesh are bound by their launches.
double affordable_steps(double cells, DeviceKind device) {
  return device == DeviceKind::gpu ? 4e8 / (cells + 4e5) : 3e6 / (cells / thread_count() + 2e3);
}

double steps_left(const Clock& clock, Real step, const TimeSettings& time) {
  return std::max(0.0, time.end - clock.time) / step;
}

/// Equal steps land on each output time, which on average costs half a step.
double landing_steps(const StepCounts& counts, Real from) {
  double steps = 0;
  for (const std::optional<Real>& interval : {counts.job.output.every, counts.job.output.checkpoint_every}) {
    if (interval) steps = std::max(steps, 0.5 * (counts.time.end - from) / *interval);
  }
  return steps;
}

/// Whether `time.max_steps` ends the run long before `time.end` would.
bool is_cut_short(const StepCounts& counts) { return 2 * steps_to_end(counts) < unlimited_steps(counts); }

/// Returns the mean bytes of the steps taken, or zero.
double advance_by(double most_steps, Device& device, TimeLoop& loop) {
  const double bytes_before = launched_bytes(device);
  double steps = 0;
  for (; steps < most_steps && !loop.is_done(); ++steps) loop.advance();
  return steps > 0 ? (launched_bytes(device) - bytes_before) / steps : 0;
}

}  // namespace

double launched_bytes(Device& device) {
  double bytes = 0;
  for (const KernelCount& count : device.profile().kernels()) bytes += count.cost.bytes;
  return bytes;
}

void assume_steady_course(const Outset& outset, StepCounts& counts) {
  counts.steps =
      outset.clock.step + steps_left(outset.clock, outset.step, counts.time) + landing_steps(counts, outset.clock.time);
  counts.course = "Later steps are as long, and take as much work, as the last of those.";
}

std::optional<Case> coarse_case(const Case& definition, const StepCounts& counts, DeviceKind device) {
  if (!definition.mesh.box || definition.time.step || is_cut_short(counts)) return {};
  constexpr double reserve = 2.5;  // For steps that become shorter.
  constexpr Index fewest_cells = 2 * leaf_width;
  const Box& fine = *definition.mesh.box;
  Case coarse = definition;
  Box& box = *coarse.mesh.box;
  for (double factor = 1.25; factor < 64; factor *= 1.1) {
    const double share = box.cell_count() / fine.cell_count();
    const double steps = counts.steps * std::pow(share, 1.0 / box.dimension);
    if (reserve * steps <= affordable_steps(share * counts.cells, device)) break;
    for (int axis = 0; axis < box.dimension; ++axis) {
      const auto rounded = static_cast<Index>(leaf_width * std::lround(fine.cells[axis] / factor / leaf_width));
      box.cells[axis] = std::min(fine.cells[axis], std::max(fewest_cells, rounded));
    }
  }
  if (box.cells == fine.cells) return {};
  coarse.time.max_steps.reset();
  coarse.output = {};
  return coarse;
}

void follow_course(Simulation& simulation, TimeLoop& loop, const Outset& outset, StepCounts& counts) {
  const double left = steps_to_end(counts) - static_cast<double>(loop.clock().step);
  const double affordable = affordable_steps(counts.cells, simulation.device().kind());
  if (left <= 0 || affordable < left / 10) return;
  try {
    const log::Quiet quiet;
    const double bytes =
        advance_by(is_cut_short(counts) ? std::min(left, affordable) : affordable, simulation.device(), loop);
    if (bytes == 0) return;
    counts.later_work = bytes / outset.bytes_per_step;
    assume_steady_course({loop.clock(), loop.is_done() ? outset.step : loop.next_step().nominal_dt}, counts);
    counts.course =
        fmt::format("The length and the work of later steps are those of a trial up to t = {:.3g}.", loop.clock().time);
  } catch (const ComputationError& error) {
    counts.course += fmt::format(" But a trial of them failed: {}.", error.what());
  }
}

void follow_coarse_course(Case coarse, Device& device, const Outset& outset, StepCounts& counts) {
  const Box& box = *coarse.mesh.box;
  const Vec3 fine = counts.proportions;
  const double factor = std::pow(fine[0] * fine[1] * fine[2] / box.cell_count(), 1.0 / box.dimension);
  try {
    const log::Quiet quiet;
    Simulation simulation(std::move(coarse), device, Communicator::serial());
    const auto cells = static_cast<double>(simulation.grid().cell_count());
    TimeLoop loop(simulation);
    loop.start();
    double affordable = affordable_steps(cells, device.kind());
    for (; !loop.is_done() && loop.clock().time < outset.clock.time; --affordable) loop.advance();
    if (loop.is_done() || affordable < 1) return;

    // A flow that starts from rest has steps that shrink more slowly than its cells, but only until it moves.
    const double shortening = loop.next_step().nominal_dt / outset.step;
    const double steps_per_step = outset.is_implicit ? shortening : std::max(shortening, factor);
    const Clock begin = loop.clock();
    advance_by(static_cast<double>(counts.first_step - 1 - begin.step), device, loop);
    const double counted_bytes =
        advance_by(static_cast<double>(counts.last_step - counts.first_step + 1), device, loop);
    const double later_bytes = advance_by(affordable, device, loop);
    if (later_bytes > 0) counts.later_work = later_bytes / counted_bytes;

    const double left = loop.is_done() ? 0 : steps_left(loop.clock(), loop.next_step().nominal_dt, counts.time);
    counts.steps = outset.clock.step + (begin.time - outset.clock.time) / outset.step +
                   steps_per_step * (loop.clock().step - begin.step + left) + landing_steps(counts, outset.clock.time);
    counts.course =
        fmt::format("The length and the work of later steps change as on {:.0f} cells, which ran up to t = {:.3g}.",
                    cells, loop.clock().time);
  } catch (const Error&) {
    counts.course += " A trial on a coarser grid failed.";
  }
}

}  // namespace eddyline
