#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "core/math/random.hpp"
#include "core/quantities.hpp"
#include "drivers/bench/benchmarks.hpp"
#include "drivers/bench/host_reference.hpp"
#include "drivers/bench/timed_work.hpp"
#include "drivers/simulation/time_loop.hpp"
#include "kernels/halo/connection.hpp"
#include "kernels/matrices/sell_matrix.hpp"

namespace eddyline {
namespace {

/// The same work without an exchange, with one in turn, and with one beside the inner rows.
constexpr std::array modes{HaloMode{}, HaloMode{.overlaps = false, .loops_back = true}, HaloMode{.loops_back = true}};

/// Of one product or step.
struct Trial {
  double seconds = 0;
  double sent_bytes = 0;
  Real result = 0;  ///< A number that all modes must agree on.
};

double sent_bytes(Device& device) {
  double bytes = 0;
  for (const KernelCount& count : device.profile().kernels()) bytes += count.exchanges.sent_bytes;
  return bytes;
}

/// P(n) with periodic sides, whose cells come last.
CsrMatrix periodic_laplacian(int n, const Distribution& rows) {
  const std::array strides{1, n, n * n};
  const auto is_on_side = [&](Index cell) {
    return std::ranges::any_of(strides, [&](int stride) { return (cell / stride + 1) % n < 2; });
  };
  std::vector<Index> cells(rows.owned());
  std::iota(cells.begin(), cells.end(), 0);
  std::stable_partition(cells.begin(), cells.end(), std::not_fn(is_on_side));
  std::vector<Index> row_of(cells.size());
  for (Index row = 0; row < rows.owned(); ++row) row_of[cells[row]] = row;

  CsrMatrix A{.column_ids = std::vector<GlobalIndex>(rows.owned())};
  std::iota(A.column_ids.begin(), A.column_ids.end(), 0);
  for (const Index cell : cells) {
    A.add(row_of[cell], 6);
    for (const int stride : strides) {
      for (const int step : {-1, 1}) {
        const int place = cell / stride % n;
        const int other = (place + step + n) % n;
        const Index row = row_of[cell + (other - place) * stride];
        A.add(other == place + step ? row : static_cast<Index>(A.column_ids.size()), -1);
        if (other != place + step) A.column_ids.push_back(rows.through_periodic_side(row));
      }
    }
    A.close_row();
  }
  return A;
}

Trial try_product(int n, Device& device, const Communicator& communicator) {
  constexpr int rounds = 5;
  constexpr int calls = 10;
  const Distribution rows(communicator, n * n * n);
  SellMatrix<Real> A(device, periodic_laplacian(n, rows), rows);
  std::vector<Real> values(rows.owned());
  for (Index row = 0; row < rows.owned(); ++row) values[row] = random_number(1, row);
  Array<Real> x(device, A.columns());
  Array<Real> y(device, A.rows());
  x.upload(values);

  const auto all_calls = [&] {
    for (int call = 0; call < calls; ++call) A.multiply(x.view(), y.view());
  };
  device.profile().reset();
  const double seconds = best_seconds_of(device, communicator, rounds, all_calls);
  return {seconds / calls, sent_bytes(device) / (rounds * calls), host_dot(values, y.download(), communicator)};
}

/// A GPU times the kernels of a few steps, which then replay no graph. Those count the bytes, and the others the time.
Trial try_steps(const BenchOptions& options, Device& device, const Communicator& communicator) {
  Simulation simulation(bench_case(options), device, communicator);
  TimeLoop loop(simulation);
  loop.start();
  loop.reset_timing();
  double counted_steps = 0;
  double counted_bytes = 0;
  std::vector<double> times;
  const NamedRange range("timed");
  while (!loop.is_done()) {
    const LoopTiming before = loop.timing();
    const double bytes_before = sent_bytes(device);
    loop.advance();
    if (loop.timing().timed_seconds > before.timed_seconds) {
      ++counted_steps;
      counted_bytes += sent_bytes(device) - bytes_before;
    }
    if (loop.timing().timed_seconds == before.timed_seconds || device.kind() != DeviceKind::gpu)
      times.push_back(loop.timing().seconds - before.seconds);
  }
  const double seconds = times.empty() ? loop.timing().seconds / std::max(counted_steps, 1.0)
                                       : std::reduce(times.begin(), times.end()) / static_cast<double>(times.size());
  return {seconds, counted_bytes / std::max(counted_steps, 1.0), loop.report().kinetic_energy};
}

}  // namespace

BenchReport bench_overlap(const BenchOptions& options, Device& device, const Communicator& communicator) {
  if (communicator.size() > 1 || !communicator.halo_mode().overlaps) {
    throw InputError({}, "the benchmark 'overlap' runs on one rank, and turns overlap on and off itself",
                     "on several ranks, compare 'bench step' with and without --no-overlap");
  }
  const bool is_product = options.case_file.empty();
  const int n = options.size.value_or(device.kind() == DeviceKind::gpu ? 256 : 100);
  if (is_product && !options.solver_file.empty()) throw InputError({"--solver"}, "a product solves nothing");
  if (is_product) require_room_for_cube(n, 250, communicator);

  const Communicator looped = communicator.with(modes.back());
  connect_devices(device, looped);
  const StreamLink* const link = link_of(device, looped);
  const std::string carrier = link != nullptr ? link->description() : "MPI";

  std::array<Trial, modes.size()> trials;
  std::ranges::transform(modes, trials.begin(), [&](HaloMode mode) {
    return is_product ? try_product(n, device, communicator.with(mode))
                      : try_steps(options, device, communicator.with(mode));
  });
  const auto [none, in_turn, overlapped] = trials;
  if (overlapped.sent_bytes == 0) throw InputError({options.case_file}, "the case has no periodic sides to send");
  constexpr Real agreement = 1e-5;  // The solves of a case stop at their tolerance.
  for (const Trial& trial : trials) {
    if (std::abs(trial.result - none.result) <= agreement * std::abs(none.result)) continue;
    throw ComputationError(fmt::format("an exchange changes the result from {} to {}", none.result, trial.result));
  }

  const std::string work = is_product ? fmt::format("SpMV, periodic P({})", n) : "A step of " + options.case_file;
  BenchReport report{
      .text = fmt::format("{}, sending {} through {}\n\n", work, describe_bytes(overlapped.sent_bytes), carrier),
      .json = {{"work", work}, {"through", carrier}, {"sent_bytes", overlapped.sent_bytes}}};
  for (const auto& [name, key, trial] : {std::tuple("Without an exchange", "seconds_without_exchange", none),
                                         std::tuple("Without overlap", "seconds_without_overlap", in_turn),
                                         std::tuple("With overlap", "seconds_with_overlap", overlapped)}) {
    report.text += fmt::format("{:20}{:10.4f} ms\n", name, 1e3 * trial.seconds);
    report.json[key] = trial.seconds;
  }
  constexpr double noise = 0.03;
  if (in_turn.seconds < (1 + noise) * none.seconds) {
    report.text += "\nThe exchange is too short to tell what overlap hides of it\n";
    return report;
  }
  const double hidden = (in_turn.seconds - overlapped.seconds) / (in_turn.seconds - none.seconds);
  report.text += fmt::format("\nOverlap hides {:.0f}% of the exchange\n", 100 * hidden);
  report.json["hidden_share"] = hidden;
  return report;
}

}  // namespace eddyline
