/// Line plots, as SVG.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "drivers/report/series.hpp"

namespace eddyline::report {

/// Points that are not finite are left out.
struct Curve {
  std::string label;
  std::vector<Real> x;  ///< Of a reference it may be empty: its one value then holds everywhere.
  std::vector<Real> y;
};

struct Reference : Curve {
  std::size_t of = 0;  ///< The curve that it is laid over.
};

struct Chart {
  std::string title;
  std::string x_label;
  std::vector<Curve> curves;
  std::vector<Reference> references;
  /// If so, the values of the first twentieth may leave the plot, as the spike of an abrupt start would flatten it.
  bool has_abrupt_start = false;
  std::optional<SeriesStatistics> statistics;  ///< Of the first curve.
};

/// An `svg` element, for a page or a file of its own. Its size does not grow with the curves' lengths.
std::string to_svg(const Chart& chart);

/// Text as the content of an HTML or SVG element, or of a quoted attribute.
std::string escaped(std::string_view text);

/// The least of 1, 2 and 5 times a power of ten that is not below a positive `length`.
Real round_step(Real length);

}  // namespace eddyline::report
