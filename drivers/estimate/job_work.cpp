#include "drivers/estimate/job_work.hpp"

#include <algorithm>
#include <ctime>

#include "core/log.hpp"
#include "core/parallel/threads.hpp"
#include "core/stopwatch.hpp"
#include "core/wall_phases.hpp"
#include "drivers/estimate/measure_machine.hpp"
#include "drivers/io/trial_folder.hpp"
#include "drivers/report/page.hpp"
#include "drivers/simulation/checkpoint/changes.hpp"
#include "drivers/simulation/results/recorder.hpp"
#include "drivers/simulation/results/wall_report.hpp"
#include "kernels/vectors/bandwidth.hpp"

namespace eddyline {
namespace {

void write_trial_results(const OutputFolder& folder, Simulation& simulation, TimeLoop& loop, JobWork& job) {
  const RunRecord record = record_of(simulation.definition());
  Recorder recorder(folder, simulation, loop, record);
  job.fields = time_host_work([&] { recorder.start(); });
  job.fields_behind = time_host_work([&] { recorder.complete(); });
  if (!loop.is_done()) loop.advance();  // The fields of one step are written only once.
  if (!simulation.definition().time.step) simulation.flow().trim_state();
  job.ending = time_host_work([&] {
    const PhaseClock clock;
    recorder.finish();
    job.checkpoint.serial = clock.seconds()[static_cast<int>(WallPhase::checkpoints)];
    report_walls(simulation);
  });
  const Stopwatch watch;
  const auto fields_of = [&](const std::vector<Index>& rows) { return recorder.present_fields_of(rows); };
  report::write_slices(folder, simulation.grid(), fields_of, simulation.communicator());
  job.report = watch.seconds();
  job.ending = job.ending + time_host_work([&] { recorder.complete(); });
}

}  // namespace

HostWork time_host_work(const std::function<void()>& action) {
  const std::clock_t before = std::clock();
  const Stopwatch watch;
  action();
  const double wall = watch.seconds();
  const double threads = thread_count();
  const double busy = std::min(static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC, threads * wall);
  if (busy <= wall) return {.fixed = wall - busy, .serial = busy};
  const double serial = (threads * wall - busy) / (threads - 1);
  return {.serial = serial, .threaded = busy - serial};
}

void time_results(Simulation& simulation, TimeLoop& loop, JobWork& job) {
  const log::Quiet quiet;
  try {
    const TrialFolder trial;
    write_trial_results({trial.path()}, simulation, loop, job);
  } catch (const std::runtime_error& error) {
    job.failure = error.what();
  }
}

void time_last_copy(Device& device, JobWork& job) {
  const auto seconds_on = [&](int threads) {
    const ThreadCount sharing(threads);
    const Stopwatch watch;
    measure_bandwidth(device, Communicator::serial());
    return watch.seconds();
  };
  job.last_copy = seconds_on(thread_count());
  job.last_copy_on_one_core = device.kind() == DeviceKind::gpu || thread_count() == 1 ? job.last_copy : seconds_on(1);
}

}  // namespace eddyline
