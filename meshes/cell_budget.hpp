#pragma once

#include <fmt/core.h>

#include <limits>

#include "core/error.hpp"
#include "core/quantities.hpp"
#include "core/types.hpp"

namespace eddyline {

/// The memory that a grid may take, on all ranks together. Counts are floating, so that they cannot overflow.
struct CellBudget {
  double free_bytes = std::numeric_limits<double>::max();
  double bytes_per_cell = 1;
  const char* kind = "memory";

  double cells() const { return free_bytes / bytes_per_cell; }

  /// Throws `InputError` if that many do not fit.
  void require_room(double count, const Place& place) const {
    if (count <= cells()) return;
    throw InputError(place,
                     fmt::format("there would be too many cells: {:.10g} need at least {} of {}, and {} are free",
                                 count, describe_bytes(count * bytes_per_cell), kind, describe_bytes(free_bytes)),
                     "use fewer cells, or more machines or GPUs");
  }
};

/// Throws `InputError` unless 32 bits can number the sides of each rank's cells.
inline void require_indices(double cells, double sides, int ranks, const Place& place) {
  if (cells * sides <= 1.0 * ranks * std::numeric_limits<Index>::max()) return;
  throw InputError(
      place,
      fmt::format("there would be too many cells: {:.3g} are more than a rank's 32-bit indices can number", cells),
      "use fewer cells, or more ranks");
}

}  // namespace eddyline
