/// Quantities as a person reads them.
#pragma once

#include <fmt/core.h>

#include <string>

namespace eddyline {

inline std::string describe_bytes(double bytes) {
  if (bytes >= 1e12) return fmt::format("{:.3g} TB", bytes / 1e12);
  if (bytes >= 1e9) return fmt::format("{:.1f} GB", bytes / 1e9);
  return bytes >= 1e6 ? fmt::format("{:.1f} MB", bytes / 1e6) : fmt::format("{:.1f} kB", bytes / 1e3);
}

inline std::string describe_duration(double seconds) {
  constexpr double minute = 60;
  constexpr double hour = 60 * minute;
  constexpr double day = 24 * hour;
  if (seconds >= 2 * day) return fmt::format("{:.3g} days", seconds / day);
  if (seconds >= 2 * hour) return fmt::format("{:.1f} h", seconds / hour);
  return seconds >= 2 * minute ? fmt::format("{:.1f} min", seconds / minute) : fmt::format("{:.3g} s", seconds);
}

}  // namespace eddyline
