#include "drivers/simulation/run.hpp"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <algorithm>
#include <exception>
#include <sstream>

#include "core/log.hpp"
#include "core/parallel/collective.hpp"
#include "core/parallel/threads.hpp"
#include "core/quantities.hpp"
#include "core/spelling.hpp"
#include "core/stopwatch.hpp"
#include "core/warning_list.hpp"
#include "discretization/input/placing.hpp"
#include "drivers/io/files.hpp"
#include "drivers/io/result_files.hpp"
#include "drivers/report/page.hpp"
#include "drivers/simulation/checkpoint/changes.hpp"
#include "drivers/simulation/checkpoint/checkpoints.hpp"
#include "drivers/simulation/interruption.hpp"
#include "drivers/simulation/progress.hpp"
#include "drivers/simulation/results/extracts.hpp"
#include "drivers/simulation/results/recorder.hpp"
#include "drivers/simulation/results/wall_report.hpp"
#include "kernels/halo/connection.hpp"
#include "kernels/vectors/bandwidth.hpp"

namespace eddyline {
namespace {

const Place device_flag{"--device"};

void log_devices(const Device& device, const Communicator& communicator) {
  if (device.kind() != DeviceKind::gpu) {
    log::info("Device: {}, {} rank{} with {} thread{}", device.description(), communicator.size(),
              communicator.size() > 1 ? "s" : "", thread_count(), thread_count() > 1 ? "s" : "");
    return;
  }
  utsname system{};
  uname(&system);
  const std::string own = fmt::format("Rank {} on {}: {}", communicator.rank(), system.nodename, device.description());
  for (const std::string& line : gather_texts(communicator, own)) log::info("{}", line);
}

class Run {
 public:
  Run(const RunOptions& options, const Communicator& communicator)
      : options_(options),
        communicator_(communicator),
        phases_(options.seconds_before),
        interruption_(options.wall_limit, options.stop_signal, options.checkpoint_request, communicator),
        folder_{options.output.empty() ? std::filesystem::path(options.input.file).stem().string() + ".out"
                                       : options.output} {}

  RunOutcome carry_out() {
    const log::WarningList listed(warnings_);
    Problem problem = prepare();
    try {
      simulate(std::move(problem));
      if (summary_.kernels.steps > 0 && !is_interrupted())
        summary_.kernels.bandwidth = measure_bandwidth(*device_, communicator_);
    } catch (const std::exception& error) {
      // A case or a restart that is refused leaves the results as they were.
      if (has_begun_ || dynamic_cast<const InputError*>(&error) == nullptr) record_failure(error);
      throw;
    }
    on_root(communicator_, [&] {
      write_results();
      lock_->set_unfinished(false);
    });
    return {folder_.path, std::move(summary_)};
  }

 private:
  Problem prepare() {
    Case definition =
        in_phase(WallPhase::reading, [&] { return read_case(options_.input.file, options_.input.overrides); });
    is_restart_ = options_.restart && can_restart(folder_, communicator_);
    if (is_restart_) definition.earlier_run.reset();
    log::info("{}", describe_settings(definition));
    device_ = in_phase(WallPhase::launch, [&] { return choose_device(options_.device, communicator_); });
    Problem problem = set_up_problem(std::move(definition), communicator_, device_.get());
    std::istringstream structure(problem.grid->describe_structure());
    for (std::string line; std::getline(structure, line);) log::info("{}", line);
    record_ = record_of(problem.definition);
    on_root(communicator_, [&] {
      lock_.emplace(folder_);
      if (options_.restart && !is_restart_ && std::filesystem::exists(folder_.checkpoint()))
        throw InputError({folder_.path.string()}, "another run has just written a checkpoint here", "restart again");
      FileSet planned = extract_files(folder_, problem);
      planned.merge(report::slice_files(folder_));
      for (const std::filesystem::path& file : planned) record_.files.push_back(folder_.relative(file).string());
      files_.emplace(folder_, std::move(planned));
    });
    require_shared_folder(folder_, communicator_);

    summary_.case_file = problem.definition.file;
    summary_.settings = problem.definition.transcript.settings;
    summary_.precision = problem.precision;
    summary_.device = device_->kind();
    summary_.device_name = device_->description();
    summary_.ranks = communicator_.size();
    summary_.kernels = tabulate_kernels(*device_, {}, problem.grid->cell_count(), communicator_);
    return problem;
  }

  /// For the root. The folder's results are touched only from here on, when the case has passed all its checks.
  void begin() {
    if (!is_restart_) files_->clear_for_new_run();
    has_begun_ = true;
    lock_->set_unfinished(true);
    replace_file(folder_.record(), to_text(record_));
  }

  void start(TimeLoop& loop, Recorder& recorder) {
    const InPhase phase(WallPhase::initial_state);
    loop.start();
    loop.require_reachable_end();
    on_root(communicator_, [&] { begin(); });
    recorder.start();
  }

  void restart(Simulation& simulation, TimeLoop& loop, Recorder& recorder) {
    const InPhase phase(WallPhase::initial_state);
    Snapshot snapshot = in_phase(WallPhase::reading, [&] { return load_checkpoint(folder_, simulation); });
    const bool alters_flow = continue_record(snapshot, folder_, communicator_, record_);
    if (alters_flow) snapshot.numbers.erase("statistics");
    with_place({folder_.path.string()}, [&] { loop.restore(snapshot); });
    loop.require_reachable_end();
    const bool drops_means = snapshot.cells.contains("mean_u") && !simulation.flow().averaged_span();
    on_root(communicator_, [&] {
      files_->clear_for_restart(loop.clock().step, alters_flow || drops_means);
      begin();
    });
    recorder.restart(snapshot);
  }

  void simulate(Problem problem) {
    Simulation simulation(std::move(problem), *device_, communicator_);
    TimeLoop loop(simulation);
    Recorder recorder(folder_, simulation, loop, record_);
    if (is_restart_) restart(simulation, loop, recorder);
    summary_.seconds_setup = communicator_.max(since_launch_.seconds());
    log::info("Set up in {}", describe_duration(summary_.seconds_setup));
    try {
      if (!is_restart_) start(loop, recorder);
      log::info("{}", simulation.problem().precision.describe());
      if (!loop.is_done()) log_scheme(simulation, loop);
      for (Progress progress(loop, options_.shows_progress && communicator_.is_root());
           !loop.is_done() && !interruption_.is_due(); progress.update()) {
        if (interruption_.take_request()) recorder.secure();
        advance(loop);
        recorder.record_step(interruption_.agreed_seconds());
      }
      is_interrupted() ? recorder.finish_in_haste() : recorder.finish();
      in_phase(WallPhase::report, [&] {
        if (!is_interrupted()) summary_.walls = report_walls(simulation);
        const auto fields_of = [&](const std::vector<Index>& rows) { return recorder.present_fields_of(rows); };
        summary_.slices = report::write_slices(folder_, simulation.grid(), fields_of, communicator_);
      });
      recorder.complete();
    } catch (const std::exception&) {
      recorder.salvage();
      summary_.walls.clear();
      summary_.slices.clear();
      summarize(loop, simulation, Communicator::serial());  // The other ranks may not have come here.
      throw;
    }
    summarize(loop, simulation, communicator_);
    summary_.status = loop.schedule().has_reached_end(loop.clock()) ? RunStatus::finished : RunStatus::stopped;
    summary_.stopped_by = is_interrupted() ? interruption_.cause() : "max_steps";
    summary_.averaged = simulation.flow().averaged_span();
  }

  void log_scheme(Simulation& simulation, TimeLoop& loop) {
    const InPhase phase(WallPhase::initial_state);
    const log::WarningList listed(record_.step_warnings);
    const std::string scheme = simulation.flow().describe_scheme(loop.next_step().nominal_dt);
    if (!scheme.empty()) log::info("{}", scheme.substr(0, scheme.size() - 1));
  }

  void advance(TimeLoop& loop) {
    const InPhase phase(WallPhase::steps);
    const log::WarningList listed(record_.step_warnings);
    loop.advance();
  }

  void summarize(const TimeLoop& loop, const Simulation& simulation, const Communicator& ranks) {
    summary_.precision = simulation.problem().precision;
    summary_.clock = loop.clock();
    summary_.pressure_work = loop.pressure_work();
    summary_.last = loop.readings();
    summary_.kernels = tabulate_kernels(*device_, loop.timing(), simulation.grid().cell_count(), ranks);
  }

  /// For the root. A history or a profile that someone has damaged does not make the run a failure.
  void write_results() {
    const InPhase phase(WallPhase::report);
    summary_.changes = record_.changes;
    try {
      const report::Analysis analysis = report::analyse_history(folder_);
      summary_.statistics = analysis.statistics;
      const report::Figures figures = report::draw_figures(folder_, analysis);
      save_summary();
      report::write_page(folder_, analysis, figures);
      log::info("The report is {}", folder_.report().string());
    } catch (const InputError& error) {
      log::warning("no report is written: {}: {}", to_string(error.place()), error.what());
      save_summary();
    }
  }

  /// The warnings of earlier launches' steps come first.
  void save_summary() {
    summary_.warnings = record_.step_warnings;
    std::erase_if(summary_.warnings, [&](const std::string& text) { return std::ranges::count(warnings_, text) > 0; });
    summary_.warnings.insert(summary_.warnings.end(), warnings_.begin(), warnings_.end());
    summary_.phases = phases_.seconds();
    write_summary(folder_.summary(), summary_);
  }

  /// Not collective. It throws nothing, so that the failure itself is what the user sees.
  void record_failure(const std::exception& failure) {
    if (!communicator_.is_root()) return;
    summary_.status = RunStatus::failed;
    summary_.error = failure.what();
    try {
      if (!has_begun_ && !is_restart_) begin();
      write_results();
    } catch (const std::exception& error) {
      log::warning("{}", error.what());
    }
  }

  bool is_interrupted() const { return !interruption_.cause().empty(); }

  Stopwatch since_launch_;
  const RunOptions& options_;
  Communicator communicator_;
  PhaseClock phases_;
  Interruption interruption_;
  OutputFolder folder_;
  std::optional<FolderLock> lock_;  ///< On the root, as are the next.
  std::optional<ResultFiles> files_;
  bool is_restart_ = false;
  bool has_begun_ = false;
  RunRecord record_;
  std::vector<std::string> warnings_;
  std::unique_ptr<Device> device_;
  Summary summary_;
};

}  // namespace

std::unique_ptr<Device> choose_device(std::string_view choice, const Communicator& communicator) {
  const std::string name = lower_case(choice);
  const std::optional<DeviceKind> kind = find_device_kind(name, communicator);
  if (!kind) throw InputError(device_flag, fmt::format("there is no device '{}'", name), "choose from: auto, cpu, gpu");
  std::unique_ptr<Device> device;
  collective_try(communicator, [&] {
    device = with_place(device_flag, [&] { return open_device(*kind, communicator.node_rank()); });
  });
  log_devices(*device, communicator);
  connect_devices(*device, communicator);
  return device;
}

RunOutcome run_case(const RunOptions& options, const Communicator& communicator) {
  std::optional<log::Quiet> quiet;
  if (!communicator.is_root()) quiet.emplace();
  return Run(options, communicator).carry_out();
}

}  // namespace eddyline
