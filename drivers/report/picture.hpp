/// Colour scales, and pictures in them as PNG.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/types.hpp"

namespace eddyline::report {

/// A summary stores their numbers.
enum class Colours {
  rising,     ///< From dark to light.
  diverging,  ///< From blue through white to red.
  darkening   ///< From white to black.
};

struct Picture {
  static constexpr std::uint8_t no_fluid = 0;

  int width = 0;
  int height = 0;
  Colours colours = Colours::rising;
  std::vector<std::uint8_t> shades;  ///< Line by line from the top.
};

/// From 1 at `low` or below to 255 at `high` or above.
std::uint8_t shade_of(Real value, Real low, Real high);

/// The bytes of the file. Throws `ComputationError`.
std::string to_png(const Picture& picture);

/// The scale as a CSS gradient from left to right.
std::string to_gradient(Colours colours);

}  // namespace eddyline::report
