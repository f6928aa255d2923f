#include "drivers/report/series.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>
#include <unsupported/Eigen/FFT>
#include <utility>
#include <vector>

namespace eddyline::report {
namespace {

using Samples = std::span<const Real>;

Real mean_of(Samples x) { return std::accumulate(x.begin(), x.end(), 0.0) / static_cast<Real>(x.size()); }

Real variance_about(Real mean, Samples x) {
  Real sum = 0;
  for (const Real value : x) sum += square(value - mean);
  return sum / static_cast<Real>(x.size());
}

/// The means over equally long parts of the time.
std::vector<Real> even_samples(Samples times, Samples values, std::size_t count) {
  const Real width = (times.back() - times.front()) / static_cast<Real>(count);
  std::vector<Real> samples(count);
  Real from = times.front();
  for (std::size_t part = 0, row = 1; part < count; ++part) {
    const Real to = times.front() + static_cast<Real>(part + 1) * width;
    for (; row + 1 < times.size() && times[row] < to; ++row) {
      samples[part] += values[row] * (times[row] - std::exchange(from, times[row])) / width;
    }
    samples[part] += values[row] * (to - std::exchange(from, to)) / width;
  }
  return samples;
}

/// From the rows themselves, since a mean over a part of the time has lost what is faster than that.
Real deviation_after(Real start, Real mean, Samples times, Samples values) {
  Real sum = 0;
  for (std::size_t row = 1; row < times.size(); ++row)
    sum += square(values[row] - mean) * std::max(0.0, times[row] - std::max(start, times[row - 1]));
  return std::sqrt(sum / (times.back() - start));
}

/// The start, up to `latest`, that leaves the least variance over the count: White's marginal standard error rule
/// (Simulation 69, 1997).
std::size_t end_of_drift(Samples x, std::size_t latest) {
  std::size_t best = latest;
  Real least = INFINITY;
  Real mean = 0;
  Real squares = 0;
  for (std::size_t start = x.size(); start-- > 0;) {
    const auto count = static_cast<Real>(x.size() - start);
    const Real change = x[start] - mean;
    mean += change / count;
    squares += change * (x[start] - mean);
    if (start <= latest && squares / square(count) <= least) {
      least = squares / square(count);
      best = start;
    }
  }
  return best;
}

/// That rule is blind to an oscillation that grows about its final mean, as lift does. This finds where the squared
/// fluctuation passes half of its late level, as the peak of a cumulative sum.
std::size_t end_of_growth(Samples x) {
  const Samples late = x.last(x.size() / 2);
  const Real mean = mean_of(late);
  const Real level = variance_about(mean, late) / 2;
  std::size_t best = 0;
  Real most = 0;
  Real sum = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    sum += level - square(x[i] - mean);
    if (sum > most) {
      most = sum;
      best = i + 1;
    }
  }
  return best;
}

/// The variance of a mean is the spectrum at zero frequency over the length. Each of the slowest cosines samples that
/// once, so their mean square gives Student's t (Müller, J. Econometrics 141, 2007). Only cosines that are long beside
/// the correlation count: a quarter as many as there are independent samples.
void find_interval(Samples x, SeriesStatistics& found) {
  struct Student {
    int cosines;
    Real quantile;  ///< At 97.5%.
  };
  constexpr std::array<Student, 8> choices{
      {{32, 2.037}, {24, 2.064}, {16, 2.120}, {12, 2.179}, {8, 2.306}, {6, 2.447}, {4, 2.776}, {3, 3.182}}};
  const auto count = static_cast<Real>(x.size());
  const Real variance = variance_about(found.mean, x);
  std::vector<Real> squares;
  for (int j = 1; j <= choices.front().cosines; ++j) {
    const Real angle = std::numbers::pi * j / count;
    const Real twice_cosine = 2 * std::cos(angle);
    Real cosine = std::cos(angle / 2);  // cos(angle (i + 1/2)), by recurrence.
    Real previous = cosine;
    Real sum = 0;
    for (const Real value : x) {
      sum += (value - found.mean) * cosine;
      previous = std::exchange(cosine, twice_cosine * cosine - previous);
    }
    squares.push_back(2 * square(sum / count));
  }
  for (const auto& [cosines, quantile] : choices) {
    const Real variance_of_mean = mean_of(Samples(squares).first(cosines));
    const Real independent = variance_of_mean > 0 ? std::min(count, variance / variance_of_mean) : count;
    found.half_width = quantile * std::sqrt(variance_of_mean);
    found.independent_samples = independent;
    if (4 * cosines <= independent) break;
  }
}

/// The periods in the whole series of the highest peak of its spectrum, under a Hann window. There must be four, and
/// the peak must stand far above the spectrum on both sides, since noise has a highest peak too.
std::optional<Real> dominant_periods(Samples x, Real mean) {
  constexpr Real fewest_periods = 4;
  constexpr Real prominence = 30;
  constexpr Real lobe = 2;  // The window spreads a line over this many periods each way.
  const auto count = static_cast<Real>(x.size());
  std::vector<Real> padded(2 * std::bit_ceil(x.size()));
  for (std::size_t i = 0; i < x.size(); ++i) {
    padded[i] = (x[i] - mean) * square(std::sin(std::numbers::pi * (static_cast<Real>(i) + 0.5) / count));
  }
  std::vector<std::complex<Real>> spectrum;
  Eigen::FFT<Real>().fwd(spectrum, padded);
  std::vector<Real> power(padded.size() / 2 + 1);
  for (std::size_t line = 0; line < power.size(); ++line) power[line] = std::norm(spectrum[line]);

  const Real lines_per_period = static_cast<Real>(padded.size()) / count;
  const auto line_at = [&](Real periods) {
    return power.begin() + std::min(std::lround(periods * lines_per_period), std::ssize(power) - 1);
  };
  const auto peak = std::max_element(line_at(fewest_periods - 0.5), power.end() - 1);
  const Real periods = static_cast<Real>(peak - power.begin()) / lines_per_period;
  const auto median = [&](Real from, Real to) {
    std::vector<Real> part(line_at(from), line_at(to) + 1);
    std::ranges::nth_element(part, part.begin() + std::ssize(part) / 2);
    return part[part.size() / 2];
  };
  const Real background = std::max(median(periods / 4, periods - lobe), median(periods + lobe, 2 * (periods + lobe)));
  if (peak[0] <= prominence * background || peak[0] <= peak[-1]) return {};
  // The vertex of the parabola through three logarithms.
  const Real rise = std::log(peak[0] / peak[-1]);
  const Real fall = std::log(peak[0] / peak[1]);
  return periods + (rise - fall) / (2 * (rise + fall) * lines_per_period);
}

}  // namespace

std::string_view to_string(SeriesState state) {
  return std::array{"steady", "stationary", "unsettled"}[static_cast<int>(state)];
}

std::optional<SeriesStatistics> analyse_series(Samples times, Samples values, Real scale) {
  constexpr std::size_t most_samples = 1 << 16;
  constexpr Real steady_share = 1e-3;
  constexpr Real fewest_independent = 6;
  if (times.size() <= fewest_steps || times.back() <= times.front()) return {};
  const std::vector<Real> samples = even_samples(times, values, std::min(times.size() - 1, most_samples));
  const Samples x = samples;
  const Real width = (times.back() - times.front()) / static_cast<Real>(x.size());
  const std::size_t latest = x.size() * 3 / 4;

  const auto [low, high] = std::ranges::minmax(x.subspan(latest));
  const Real band = steady_share * (scale > 0 ? scale : std::abs(x.back()));
  const bool is_steady = high - low <= band;
  std::size_t start = latest;
  if (is_steady) {
    while (start > 0 && std::abs(x[start - 1] - x.back()) <= band) --start;
  } else {
    start = end_of_drift(x, latest);
    start = std::min(latest, start + end_of_growth(x.subspan(start)));
  }

  const Samples kept = x.subspan(start);
  SeriesStatistics found{.transient_end = times.front() + static_cast<Real>(start) * width,
                         .mean = is_steady ? values.back() : mean_of(kept)};
  found.deviation = deviation_after(found.transient_end, found.mean, times, values);
  if (is_steady) {
    found.state = SeriesState::steady;
    found.half_width = high - low;
    return found;
  }
  find_interval(kept, found);
  if (3 * start <= 2 * x.size() && found.independent_samples >= fewest_independent) {
    found.state = SeriesState::stationary;
  }
  if (const std::optional<Real> periods = dominant_periods(kept, found.mean)) {
    found.frequency = *periods / (width * static_cast<Real>(kept.size()));
  }
  return found;
}

}  // namespace eddyline::report
