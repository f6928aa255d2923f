#include "drivers/bench/whole_jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "discretization/input/placing.hpp"
#include "drivers/report/table.hpp"

namespace eddyline {
namespace {

using Overrides = std::vector<std::string>;
using Check = std::function<JobCheck(const OutputFolder&)>;

// The Taylor-Green vortex at Re 1600, from the spectral solution of the International Workshop on High-Order CFD
// Methods (van Rees and others, J. Comput. Phys. 230, 2011).
constexpr double energy_at_4 = 0.1215;
constexpr double energy_at_10 = 0.07448;
constexpr double peak_dissipation = 0.012858;

constexpr const char* no_files = "output={fields=false, checkpoint=false}";

double last_of(const OutputFolder& folder, const char* column) {
  return report::read_table(folder.history()).numbers(column).back();
}

JobCheck near(std::string what, double value, double expected, double share) {
  return {std::move(what), value, expected * (1 - share), expected * (1 + share)};
}

Check final_value(const char* column, double expected, double share) {
  return [=](const OutputFolder& folder) { return near(column, last_of(folder, column), expected, share); };
}

/// The drag of a flow that has only just started says little, but shows one that has gone wrong.
Check plausible_drag(double coarseness) {
  return [=](const OutputFolder& folder) {
    return JobCheck{"car.cd", last_of(folder, "car.cd"), 0.1 / coarseness, 0.9 * coarseness};
  };
}

/// Against a curve if there is one, and otherwise against the published peak.
Check dissipation(const std::string& file, double share) {
  std::vector<Real> times;
  std::vector<Real> rates;
  if (!file.empty()) {
    const report::Table curve = report::read_table(file);
    with_place({file}, [&] {
      times = curve.numbers(curve.find("t") != nullptr ? "t" : "time");
      rates = curve.numbers("dissipation");
      if (times.size() < 2 || !std::ranges::is_sorted(times))
        throw InputError({}, "it needs rows in the order of time");
    });
  }
  return [=](const OutputFolder& folder) {
    const report::Table history = report::read_table(folder.history());
    const std::vector<Real>& t = history.numbers("time");
    const std::vector<Real>& energy = history.numbers("kinetic_energy");
    double peak = 0;
    double error = 0;
    for (std::size_t row = 1; row < t.size(); ++row) {
      const double rate = (energy[row - 1] - energy[row]) / (t[row] - t[row - 1]);
      peak = std::max(peak, rate);
      if (times.empty()) continue;
      const double middle = std::midpoint(t[row - 1], t[row]);
      const auto k = std::upper_bound(times.begin() + 1, times.end() - 1, middle) - times.begin();
      const double given = std::lerp(rates[k - 1], rates[k], (middle - times[k - 1]) / (times[k] - times[k - 1]));
      error = std::max(error, std::abs(rate - given));
    }
    if (times.empty()) return near("peak of -dE/dt", peak, peak_dissipation, share);
    return JobCheck{"largest error of -dE/dt over its peak", error / peak_dissipation, 0, share};
  };
}

/// Between the walls at y = 0 and 2, by the trapezoidal rule.
Check bulk_velocity(double share) {
  return [=](const OutputFolder& folder) {
    const report::Table profile = report::read_table(folder.profiles() / "mean.csv");
    const std::vector<Real>& y = profile.numbers("y");
    const std::vector<Real>& u = profile.numbers("u");
    double flow = 0;
    for (std::size_t i = 0; i < y.size(); ++i)
      flow += u[i] * ((i + 1 < y.size() ? y[i + 1] : 2) - (i > 0 ? y[i - 1] : 0)) / 2;
    return near("bulk velocity of the mean profile", flow / 2, 1, share);
  };
}

/// Gas enters through two sides, along each of which a shock passes from the light quarter into the next.
Check riemann_mass(double share) {
  return [=](const OutputFolder& folder) {
    constexpr double speed = 1.206;
    constexpr double light = 0.138;
    constexpr double middle = 0.5323;
    const double t = last_of(folder, "time");
    const double gained = speed * t * (light + middle + light * speed * t);
    return near("mass gained", last_of(folder, "mass") - (1.5 + 2 * middle + light) / 4, gained, share);
  };
}

}  // namespace

std::vector<WholeJob> whole_jobs(const BenchOptions& options) {
  const double coarseness = static_cast<double>(full_job_size) / options.size.value_or(full_job_size);
  const auto cells = [&](std::vector<long> counts) {
    for (long& count : counts) count = 8 * std::max(1L, std::lround(static_cast<double>(count) / coarseness / 8));
    return fmt::format("mesh.cells=[{}]", fmt::join(counts, ", "));
  };
  const auto vortex = [&](long side, const Overrides& more) {
    Overrides all{"mesh.kind=blocks", cells({side, side, side}), "turbulence.constant=0.325", "output={}"};
    all.insert(all.end(), more.begin(), more.end());
    return all;
  };
  const auto path_of = [](const std::string& file) {
    return file.empty() ? file : std::filesystem::absolute(file).string();
  };
  const auto unless_given = [](const std::string& file, const char* option) { return file.empty() ? option : ""; };
  const Check early_energy = final_value("kinetic_energy", energy_at_4, 0.04 * coarseness);
  return {
      {"tgv",
       "taylor-green",
       {},
       vortex(256, {"time.end=10"}),
       5,
       final_value("kinetic_energy", energy_at_10, 0.1 * coarseness)},
      {"tgv-no-model",
       "taylor-green",
       {},
       vortex(216, {"time.end=10", "turbulence={model='none'}", no_files}),
       3,
       dissipation(options.dissipation_file, 0.035 * coarseness * coarseness)},
      {"channel",
       "channel",
       {},
       {cells({192, 128, 160}), "time.end=4.5", "statistics.start=0", "output.fields=false", "output.checkpoint=false"},
       2,
       bulk_velocity(0.005 * coarseness)},
      {"ahmed",
       "ahmed",
       {},
       {"mesh.file=" + nlohmann::json(path_of(options.ahmed_mesh)).dump(),
        coarseness < 2 ? "mesh.refine=1" : "mesh.refine=0",
        fmt::format("time.end={}", 0.015 * std::min(1.0, 2 / coarseness))},
       12,
       plausible_drag(coarseness),
       unless_given(options.ahmed_mesh, "--ahmed-mesh")},
      {"ahmed-blocks", "ahmed-blocks", {}, {cells({320, 40, 32}), "time.end=0.031"}, 10, plausible_drag(coarseness)},
      {"drivaer",
       "",
       path_of(options.drivaer_case),
       {cells({128, 32, 24}), no_files},
       50,
       final_value("car.cd", 0.275, 0.4 * coarseness),
       unless_given(options.drivaer_case, "--drivaer")},
      {"dam-break", "dam-break-3d", {}, {cells({256, 256, 256})}, 9, final_value("liquid_volume", 0.375 / 4, 1e-6)},
      {"riemann",
       "riemann",
       {},
       {cells({3200, 3200}), fmt::format("time.max_steps={}", std::ceil(500 / coarseness))},
       3,
       riemann_mass(0.005 * coarseness)},
      {"tgv-128", "taylor-green", {}, vortex(128, {"time.end=4"}), 0, early_energy},
      {"tgv-128-force",
       "taylor-green",
       {},
       vortex(128, {"time.end=4", "fluid.force=['0.01*sin(y + t)', 0, 0]"}),
       0,
       early_energy}};
}

}  // namespace eddyline
