#include "drivers/report/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <utility>

#include "drivers/report/analysis.hpp"

namespace eddyline::report {
namespace {

constexpr Real chart_width = 520;
constexpr Real plot_left = 68;
constexpr Real plot_top = 34;
constexpr Real plot_width = 436;
constexpr Real plot_height = 210;
constexpr Real plot_bottom = plot_top + plot_height;
constexpr const char* ink = "#1b2733";

const char* colour_of(std::size_t curve) {
  constexpr std::array colours{"#1769aa", "#d9622b", "#2a9168", "#8e56b5", "#c23a62", "#8a7a1c"};
  return colours[curve % colours.size()];
}

struct Interval {
  Real low = INFINITY;
  Real high = -INFINITY;

  Real length() const { return high - low; }
  void include(Real value) {
    if (!std::isfinite(value)) return;
    low = std::min(low, value);
    high = std::max(high, value);
  }

  /// With a margin, and long enough for ticks to differ.
  Interval padded(Real margin) const {
    if (low > high) return {0, 1};
    const Real size = std::max(std::abs(low), std::abs(high));
    if (size < 1e-200) return {-1, 1};
    const Real pad = length() > 1e-6 * size ? margin * length() : 1e-3 * size;
    return {low - pad, high + pad};
  }
};

/// From values to the pixels of the plot area. Far points are drawn in, for a browser's sake.
struct Frame {
  Interval x;
  Interval y;

  Real right(Real value) const { return plot_width * std::clamp((value - x.low) / x.length(), -1e3, 1e3); }
  Real down(Real value) const { return plot_height * std::clamp((y.high - value) / y.length(), -1e3, 1e3); }
};

Frame frame_of(const Chart& chart) {
  Frame all;
  for (const Curve& curve : chart.curves) {
    for (const Real x : curve.x) all.x.include(x);
  }
  const Real settled_from = chart.has_abrupt_start ? all.x.low + all.x.length() / 20 : all.x.low;
  Interval settled;
  for (const Curve& curve : chart.curves) {
    for (std::size_t i = 0; i < curve.x.size(); ++i) (curve.x[i] >= settled_from ? settled : all.y).include(curve.y[i]);
  }
  for (const Reference& reference : chart.references) {
    for (const Real x : reference.x) all.x.include(x);
    for (const Real y : reference.y) settled.include(y);
  }
  const Interval shown{std::clamp(all.y.low, settled.low - std::abs(settled.length()), settled.low),
                       std::clamp(all.y.high, settled.high, settled.high + std::abs(settled.length()))};
  return {all.x.padded(0), (settled.low <= settled.high ? shown : all.y).padded(0.06)};
}

std::vector<std::pair<Real, std::string>> ticks_of(const Interval& range) {
  std::vector<std::pair<Real, std::string>> ticks;
  if (!std::isnormal(range.length())) return ticks;
  const Real step = round_step(range.length() / 7);
  for (auto i = std::llround(std::ceil(range.low / step - 1e-6)); i * step <= range.high + 1e-6 * step; ++i) {
    const Real value = static_cast<Real>(i) * step;
    const bool is_large = std::abs(value) >= 1e6 && std::abs(i) < 1000;
    ticks.emplace_back(value, fmt::format("{:.{}g}", value, is_large ? 3 : 9));
  }
  return ticks;
}

std::string text_at(Real x, Real y, const char* anchor, std::string_view text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor, escaped(text));
}

std::string axes_of(const Frame& frame) {
  std::string grid;
  std::string labels;
  for (const auto& [value, text] : ticks_of(frame.x)) {
    grid += fmt::format("M{:.1f} {}v{}", plot_left + frame.right(value), plot_top, plot_height);
    labels += text_at(plot_left + frame.right(value), plot_bottom + 16, "middle", text);
  }
  for (const auto& [value, text] : ticks_of(frame.y)) {
    grid += fmt::format("M{} {:.1f}h{}", plot_left, plot_top + frame.down(value), plot_width);
    labels += text_at(plot_left - 6, plot_top + frame.down(value) + 4, "end", text);
  }
  return fmt::format(R"(<path d="{}" stroke="#e6eaee"/><path d="M{} {}v{}h{}" fill="none" stroke="#94a0ab"/>{})", grid,
                     plot_left, plot_top, plot_height, plot_width, labels);
}

using Pixel = std::pair<Real, Real>;

std::vector<Pixel> pixels_of(const Curve& curve, const Frame& frame) {
  std::vector<Pixel> pixels;
  for (std::size_t i = 0; i < curve.x.size(); ++i) {
    if (!std::isfinite(curve.x[i]) || !std::isfinite(curve.y[i])) continue;
    pixels.emplace_back(frame.right(curve.x[i]), frame.down(curve.y[i]));
  }
  return pixels;
}

/// Of the points that share a column of pixels, the highest and the lowest are kept, so that no peak is lost.
std::string line_through(const std::vector<Pixel>& pixels) {
  std::string path;
  for (auto first = pixels.begin(); first != pixels.end();) {
    const auto end = std::find_if(
        first, pixels.end(), [&](const Pixel& pixel) { return std::floor(pixel.first) != std::floor(first->first); });
    const auto [top, bottom] = std::ranges::minmax_element(first, end, {}, &Pixel::second);
    for (const auto kept : std::set{top, bottom}) {
      path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', kept->first, kept->second);
    }
    first = end;
  }
  return path;
}

/// The plot's curves, and their legend.
class Drawing {
 public:
  void add_line(const std::string& path, const char* colour, const char* dashes, std::string_view label) {
    const std::string style = fmt::format(
        R"(fill="none" stroke="{}" stroke-width="1.5" stroke-linejoin="round" stroke-dasharray="{}")", colour, dashes);
    plot += fmt::format(R"(<path class="curve" d="{}" {}/>)", path, style);
    add_entry(fmt::format(R"(<path d="M0 0h18" {}/>)", style), label);
  }

  void add_points(const std::vector<Pixel>& pixels, const char* colour, std::string_view label) {
    const std::string group =
        fmt::format(R"(<g fill="#fff" fill-opacity="0.6" stroke="{}" stroke-width="1.2">)", colour);
    plot += group;
    std::set<std::pair<long, long>> taken;
    for (const auto& [x, y] : pixels) {
      if (!taken.emplace(std::lround(x / 3), std::lround(y / 3)).second) continue;
      plot += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.8"/>)", x, y);
    }
    plot += "</g>";
    add_entry(group + R"(<circle cx="9" r="2.8"/></g>)", label);
  }

  Real height() const { return y_ + (legend.empty() ? -8 : 14); }

  std::string plot;
  std::string legend;

 private:
  void add_entry(const std::string& sample, std::string_view label) {
    if (label.empty()) return;
    const Real width = 38 + 6.4 * static_cast<Real>(label.size());
    if (x_ > plot_left && x_ + width > chart_width) {
      x_ = plot_left;
      y_ += 17;
    }
    legend += fmt::format(R"svg(<g transform="translate({:.0f} {})">{}{}</g>)svg", x_, y_, sample,
                          text_at(23, 4, "start", label));
    x_ += width;
  }

  Real x_ = plot_left;
  Real y_ = plot_bottom + 50;
};

void add_mean(const SeriesStatistics& statistics, const Frame& frame, Drawing& drawing) {
  const Real from = frame.right(statistics.transient_end);
  const Real top = frame.down(statistics.mean + statistics.half_width);
  drawing.plot +=
      fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}" opacity="0.25"/>)", from, top,
                  plot_width - from, frame.down(statistics.mean - statistics.half_width) - top, colour_of(1));
  drawing.add_line(fmt::format("M{:.1f} {:.1f}H{}", from, frame.down(statistics.mean), plot_width), colour_of(1),
                   "none", fmt::format("{} ({})", describe_mean(statistics), to_string(statistics.state)));
}

/// A few points, or ones in no order, are measurements. Many in order are a curve.
void add_reference(const Reference& reference, const char* colour, const Frame& frame, Drawing& drawing) {
  constexpr std::size_t most_points = 70;
  std::vector<Pixel> pixels = pixels_of(reference, frame);
  if (reference.x.empty()) {
    const Real y = frame.down(reference.y.front());
    drawing.add_line(line_through({{0, y}, {plot_width, y}}), colour, "6 4", reference.label);
  } else if (pixels.size() > most_points && std::ranges::is_sorted(pixels, {}, &Pixel::first)) {
    drawing.add_line(line_through(pixels), colour, "6 4", reference.label);
  } else {
    drawing.add_points(pixels, colour, reference.label);
  }
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    switch (letter) {
      case '&': safe += "&amp;"; break;
      case '<': safe += "&lt;"; break;
      case '>': safe += "&gt;"; break;
      case '"': safe += "&quot;"; break;
      case '\'': safe += "&#39;"; break;
      default: safe += letter;
    }
  }
  return safe;
}

Real round_step(Real length) {
  const Real power = std::pow(10, std::floor(std::log10(length)));
  for (const Real factor : {1, 2, 5}) {
    if (factor * power >= length) return factor * power;
  }
  return 10 * power;
}

std::string to_svg(const Chart& chart) {
  const Frame frame = frame_of(chart);
  Drawing drawing;
  for (std::size_t i = 0; const Curve& curve : chart.curves) {
    const bool is_titled = chart.curves.size() == 1 && curve.label == chart.title;
    drawing.add_line(line_through(pixels_of(curve, frame)), colour_of(i++), "none", is_titled ? "" : curve.label);
  }
  if (chart.statistics) add_mean(*chart.statistics, frame, drawing);
  for (std::size_t i = 0; const Reference& reference : chart.references) {
    const char* colour = chart.curves.size() > 1 ? colour_of(reference.of) : i == 0 ? ink : colour_of(i + 1);
    add_reference(reference, colour, frame, drawing);
    ++i;
  }
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" class="chart" role="img" aria-label="{0}" viewBox="0 0 {1} {2}" )"
      R"(width="{1}" height="{2}" font-family="system-ui, sans-serif" font-size="11.5" fill="#4d5b68">)"
      R"(<rect width="{1}" height="{2}" fill="#fff"/>)"
      R"(<text x="{3}" y="21" font-size="14" font-weight="600" fill="{4}">{0}</text>{5}{6})"
      R"(<svg x="{3}" y="{7}" width="{8}" height="{9}">{10}</svg>{11}</svg>)"
      "\n",
      escaped(chart.title), chart_width, drawing.height(), plot_left, ink, axes_of(frame),
      text_at(plot_left + plot_width / 2, plot_bottom + 32, "middle", chart.x_label), plot_top, plot_width, plot_height,
      drawing.plot, drawing.legend);
}

}  // namespace eddyline::report
