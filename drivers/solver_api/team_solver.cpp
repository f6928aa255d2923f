#include "drivers/solver_api/team_solver.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/spelling.hpp"
#include "drivers/solver_api/dump.hpp"
#include "drivers/solver_api/matrix_pattern.hpp"
#include "kernels/matrices/csr_algebra.hpp"

namespace eddyline {
namespace {

constexpr std::array norms_of_api{Norm::two, Norm::one, Norm::maximum, Norm::one};

void check_stop(const eddyline_stop& stop) {
  if (stop.norm < 0 || stop.norm >= std::ssize(norms_of_api)) {
    throw InputError({}, fmt::format("'norm' is {}, which is no eddyline_norm", stop.norm));
  }
  if (!(stop.absolute >= 0 && stop.relative >= 0) || stop.min_iterations < 0 || stop.max_iterations < 0) {
    throw InputError({}, "tolerances and numbers of iterations must be zero or more");
  }
}

/// What decides the messages that solvers exchange.
std::string outline_of(const SolverSettings& settings, const char* device) {
  return fmt::format("{} {} {} {} {} {} {} {} {}", lower_case(device != nullptr ? device : "auto"), describe(settings),
                     settings.takes_new_values, settings.max_iterations, settings.restart_length,
                     static_cast<int>(settings.precision), settings.muelu_list,
                     settings.aggregation.coarsest_rows.value_or(0), settings.smoother.degree);
}

}  // namespace

TeamSolver::TeamSolver(const eddyline_options& options)
    : team_(options), is_talkative_(team_.rank() == 0 && options.quiet == 0) {
  log::set_level(is_talkative_ ? log::Level::info : log::Level::silent);
  team_.agree([&] {
    if (options.settings_file != nullptr) settings_ = read_solver_settings(options.settings_file);
    settings_.takes_new_values = options.single_matrix == 0;
    device_ = team_.open_own_device();
    if (options.memory_limit > 0) device_->limit_memory(options.memory_limit);
  });
  team_.require_same("their device, settings or 'single_matrix'", outline_of(settings_, options.device));
  const int ranks = static_cast<int>(team_.join(std::vector{'.'}).size());
  log::info("Eddyline: {} on {}{}", describe(settings_), device_->description(),
            ranks > 1 ? fmt::format("; {} of {} ranks solve", team_.leaders().size(), ranks) : "");
  const std::string own =
      device_->kind() == DeviceKind::gpu ? fmt::format("\n  rank {}: {}", team_.rank(), device_->description()) : "";
  const std::vector<char> map = team_.join(std::vector<char>(own.begin(), own.end()));
  if (ranks > 1 && !map.empty()) log::info("Eddyline's GPUs:{}", std::string(map.begin(), map.end()));
}

std::vector<GlobalIndex> TeamSolver::begin_matrix(Index rows) {
  format_ = Format::none;
  has_values_ = false;
  held_.reset();
  std::vector<GlobalIndex> start{0};
  for (const Index count : team_.join(std::vector{rows})) {
    if (count < 0) throw InputError({}, fmt::format("a rank cannot have {} rows", count));
    start.push_back(start.back() + count);
  }
  if (start.back() == 0) throw InputError({}, "the matrix has no rows");
  return start;
}

/// A solver that has one rank's rows alone lays them out without the host.
void TeamSolver::set(const eddyline_csr& matrix) {
  const std::vector<GlobalIndex> start = begin_matrix(matrix.rows);
  const bool are_alone = team_.join(std::vector<char>(team_.leads() ? 0 : 1)).empty();
  std::optional<DeviceCsr> on_device;
  CsrMatrix on_host;
  team_.agree([&] {
    if (are_alone) {
      on_device = copy_pattern(*device_, {start, team_.rank()}, matrix);
    } else {
      on_host = pattern_of(*device_, {start, team_.rank()}, matrix);
    }
  });
  const auto entries = static_cast<Index>(are_alone ? on_device->entries() : on_host.entries());
  shapes_ = team_.join(std::vector{Shape{matrix.rows, {entries}}});
  if (are_alone) {
    hold(Format::csr, [&] {
      return SellMatrix<Real>(*device_, std::move(*on_device).slice({team_.leaders(), matrix.rows}));
    });
  } else {
    hold_merged(Format::csr, std::move(on_host));
  }
  update(matrix.values);
}

void TeamSolver::set(const eddyline_ldu& matrix) {
  const std::vector<GlobalIndex> start = begin_matrix(matrix.cells);
  CsrMatrix pattern;
  team_.agree([&] { pattern = pattern_of(*device_, {start, team_.rank()}, matrix); });
  shapes_ = team_.join(std::vector{Shape{matrix.cells, {matrix.cells, matrix.faces, matrix.couplings}}});
  hold_merged(Format::ldu, std::move(pattern));
  update(matrix.diagonal, matrix.upper, matrix.coupling);
}

void TeamSolver::update(const Real* values) { take_values(Format::csr, {values}); }

void TeamSolver::update(const Real* diagonal, const Real* upper, const Real* coupling) {
  take_values(Format::ldu, {diagonal, upper, coupling});
}

void TeamSolver::hold_merged(Format format, CsrMatrix pattern) {
  if (!team_.leads()) {
    team_.send_list(team_.leader(), pattern.row_start);
    team_.send_list(team_.leader(), pattern.column);
    team_.send_list(team_.leader(), pattern.column_ids);
    team_.send_list(team_.leader(), pattern.source);
  }
  std::vector<CsrMatrix> parts;
  for (int rank = team_.followers().begin; rank < team_.followers().end; ++rank) {
    parts.push_back({.row_start = team_.receive_list<Offset>(rank),
                     .column = team_.receive_list<Index>(rank),
                     .column_ids = team_.receive_list<GlobalIndex>(rank),
                     .source = team_.receive_list<Index>(rank)});
  }

  on_leaders([&] {
    Offset values = shapes_[team_.rank()].value_count();
    for (int rank = team_.followers().begin; CsrMatrix & part : parts) {
      append_rows(std::exchange(part, {}), values, pattern);
      values += shapes_[rank++].value_count();
    }
    checked_index(values);
  });
  hold(format, [&] {
    return SellMatrix<Real>(*device_, pattern, {team_.leaders(), pattern.rows()}, Slicing::sliced, ValueUse::changing);
  });
}

void TeamSolver::hold(Format format, const std::function<SellMatrix<Real>()>& make_pattern) {
  on_leaders([&] {
    const Shape& own = shapes_[team_.rank()];
    Offset values = own.value_count();
    for (int rank = team_.followers().begin; rank < team_.followers().end; ++rank)
      values += shapes_[rank].value_count();
    SequenceSolver solver(*device_, make_pattern(), static_cast<Index>(values), settings_);
    const Index rows = solver.rows().owned();
    Array<Real> x(*device_, solver.vector_size());
    const Offset staged = std::max<Offset>(values - own.value_count(), rows - own.rows);
    held_.emplace(Held{std::move(solver), {*device_, rows}, std::move(x), {*device_, staged, Memory::shared}});
  });
  format_ = format;
}

/// Each follower's values are on their way to the device while those of the next arrive.
void TeamSolver::take_values(Format format, const ValueArrays& arrays) {
  team_.agree([&] {
    if (format != format_)
      throw InputError({}, fmt::format("no {} matrix has been set", format == Format::csr ? "CSR" : "LDU"));
    for (std::size_t i = 0; i < arrays.size(); ++i) {
      if (shapes_[team_.rank()].values[i] > 0 && arrays[i] == nullptr)
        throw InputError({}, "an array of values is null");
    }
  });
  has_values_ = false;
  View<Real> values;
  on_leaders([&] { values = held_->solver.values(); });
  for (std::size_t i = 0; i < arrays.size() && !team_.leads(); ++i) {
    team_.send(team_.leader(), std::as_bytes(std::span(arrays[i], shapes_[team_.rank()].values[i])));
  }
  on_leaders([&] {
    Real* staged = held_->staging.data();
    for (int rank = team_.rank(); rank < team_.followers().end; ++rank) {
      for (std::size_t i = 0; i < arrays.size(); ++i) {
        const Index count = shapes_[rank].values[i];
        const Real* from = arrays[i];
        if (rank != team_.rank()) {
          team_.receive(rank, std::as_writable_bytes(std::span(staged, count)));
          from = std::exchange(staged, staged + count);
        }
        device_->copy(from, count * sizeof(Real), values.data, Stream::main);
        const bool is_coupling = i == 2;
        if (is_coupling) launch(*device_, {0, count}, Axpy<Real>{{-1, values}, {}, values});
        values = values.from(count);
      }
    }
    held_->solver.take_values();
    device_->wait(Stream::main);
  });
  has_values_ = true;
}

void TeamSolver::gather(const Real* own, View<Real> merged) {
  const Index rows = shapes_[team_.rank()].rows;
  if (!team_.leads()) return team_.send(team_.leader(), std::as_bytes(std::span(own, rows)));
  device_->copy(own, rows * sizeof(Real), merged.data, Stream::main);
  Offset staged = 0;
  for (int rank = team_.followers().begin; rank < team_.followers().end; staged += shapes_[rank++].rows) {
    team_.receive(rank, std::as_writable_bytes(std::span(held_->staging.data() + staged, shapes_[rank].rows)));
  }
  device_->copy(held_->staging.data(), staged * sizeof(Real), merged.data + rows, Stream::main);
  device_->wait(Stream::main);
}

void TeamSolver::scatter(View<const Real> merged, Real* own) {
  const Index rows = shapes_[team_.rank()].rows;
  if (!team_.leads()) return team_.receive(team_.leader(), std::as_writable_bytes(std::span(own, rows)));
  device_->copy(merged.data, rows * sizeof(Real), own, Stream::main);
  device_->copy(merged.data + rows, (held_->b.size() - rows) * sizeof(Real), held_->staging.data(), Stream::main);
  device_->wait(Stream::main);
  Offset staged = 0;
  for (int rank = team_.followers().begin; rank < team_.followers().end; staged += shapes_[rank++].rows) {
    team_.send(rank, std::as_bytes(std::span(held_->staging.data() + staged, shapes_[rank].rows)));
  }
}

void TeamSolver::take_vectors(const Real* b, const eddyline_stop& stop, const Real* x) {
  team_.agree([&] {
    if (!has_values_) throw InputError({}, "the solver has no matrix", "set one, or give it valid values");
    if (shapes_[team_.rank()].rows > 0 && (b == nullptr || x == nullptr)) throw InputError({}, "b or x is null");
    check_stop(stop);
  });
  team_.require_same("their stopping rule", fmt::format("{} {} {} {} {}", stop.norm, stop.min_iterations,
                                                        stop.max_iterations, stop.absolute, stop.relative));
  gather(b, held_ ? held_->b.view() : View<Real>{});
  gather(x, held_ ? held_->x.view() : View<Real>{});
}

eddyline_stop TeamSolver::default_stop() const {
  constexpr double tolerance = 1e-8;
  const StoppingRule rule =
      settings_.stopping_rule.value_or(StoppingRule{.relative = settings_.tolerance.value_or(tolerance)});
  const auto norm = static_cast<int>(std::ranges::find(norms_of_api, rule.norm) - norms_of_api.begin());
  return {.size = sizeof(eddyline_stop),
          .norm = rule.unit == ResidualUnit::openfoam ? EDDYLINE_NORM_OPENFOAM : norm,
          .max_iterations = settings_.max_iterations,
          .absolute = rule.absolute,
          .relative = rule.relative};
}

SolverResult TeamSolver::solve(const Real* b, const eddyline_stop& stop, Real* x) {
  take_vectors(b, stop, x);
  std::vector<eddyline_report> reports;
  std::vector<char> failure;
  on_leaders([&] {
    const int max_iterations = stop.max_iterations > 0 ? stop.max_iterations : settings_.max_iterations;
    const ResidualUnit unit = stop.norm == EDDYLINE_NORM_OPENFOAM ? ResidualUnit::openfoam : ResidualUnit::absolute;
    const StoppingRule rule{norms_of_api[stop.norm], stop.absolute,  stop.relative,
                            stop.min_iterations,     max_iterations, unit};
    SequenceSolver& solver = held_->solver;
    const SolveReport report = solver.solve(held_->b.view(), rule, held_->x.view());
    if (team_.rank() != 0) return;
    reports.push_back({sizeof(eddyline_report), report.iterations, solver.singular_regions(), report.initial_residual,
                       report.residual, solver.counts().set_ups, solver.counts().updates,
                       static_cast<std::int64_t>(device_->bytes_in_use())});
    failure.assign(report.failure.begin(), report.failure.end());
  });
  scatter(held_ ? held_->x.view() : View<Real>{}, x);
  failure = team_.join(failure);
  return {team_.join(reports).front(), {failure.begin(), failure.end()}};
}

void TeamSolver::dump(const Real* b, const eddyline_stop& stop, const Real* x, const char* folder) {
  take_vectors(b, stop, x);
  on_leaders([&] {
    const SequenceSolver& solver = held_->solver;
    write_dump(solver.rows(), solver.download_matrix(), held_->b.download(), held_->x.download(0, held_->b.size()),
               stop, folder);
  });
}

void TeamSolver::on_leaders(const std::function<void()>& action) {
  try {
    team_.agree([&] {
      if (team_.leads()) action();
    });
  } catch (const SolverError& error) {
    if (error.status() != EDDYLINE_OUT_OF_MEMORY) throw;
    format_ = Format::none;
    has_values_ = false;
    held_.reset();
    throw;
  }
}

void* TeamSolver::allocate(std::size_t bytes) {
  if (static_cast<Offset>(bytes) < 0) throw std::bad_alloc();
  Array<std::byte> memory(*device_, static_cast<Offset>(bytes), Memory::shared);
  void* address = memory.data();
  lent_[address] = std::move(memory);
  return address;
}

}  // namespace eddyline
