#include "drivers/report/picture.hpp"

#include <fmt/core.h>
#include <png.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/error.hpp"

namespace eddyline::report {
namespace {

/// Evenly spaced, as 0xRRGGBB.
using Stops = std::array<int, 7>;

Stops stops_of(Colours colours) {
  if (colours == Colours::rising) return {0x140f3c, 0x2b3a8c, 0x1f6fa8, 0x1ea0a0, 0x5fc783, 0xc3e061, 0xfff6b8};
  if (colours == Colours::darkening) return {0xffffff, 0xb4b4b4, 0x7c7c7c, 0x525252, 0x323232, 0x181818, 0x000000};
  return {0x14386e, 0x3479b8, 0x9cc6e4, 0xf8f7f4, 0xf3b08c, 0xcf5440, 0x74101f};
}

/// Red, green and blue for each shade.
std::vector<png_byte> palette_of(Colours colours) {
  const Stops stops = stops_of(colours);
  std::vector<png_byte> palette{0x9a, 0xa1, 0xa8};
  for (int shade = 1; shade <= 255; ++shade) {
    const Real place = (shade - 1) / 254.0 * (stops.size() - 1);
    const std::size_t stop = std::min(static_cast<std::size_t>(place), stops.size() - 2);
    for (const int shift : {16, 8, 0}) {
      const Real level = std::lerp(stops[stop] >> shift & 255, stops[stop + 1] >> shift & 255, place - stop);
      palette.push_back(static_cast<png_byte>(std::lround(level)));
    }
  }
  return palette;
}

}  // namespace

std::uint8_t shade_of(Real value, Real low, Real high) {
  const Real share = high > low ? std::clamp((value - low) / (high - low), 0.0, 1.0) : 0.5;
  return static_cast<std::uint8_t>(1 + std::lround(254 * share));
}

std::string to_png(const Picture& picture) {
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(picture.width),
                  .height = static_cast<png_uint_32>(picture.height),
                  .format = PNG_FORMAT_RGB_COLORMAP,
                  .colormap_entries = 256};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  const std::vector<png_byte> palette = palette_of(picture.colours);
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, picture.shades.data(), 0, palette.data()) == 0) {
    throw ComputationError(fmt::format("cannot make a picture: {}", image.message));
  }
  bytes.resize(size);
  return bytes;
}

std::string to_gradient(Colours colours) {
  std::string gradient = "linear-gradient(to right";
  for (const int stop : stops_of(colours)) gradient += fmt::format(", #{:06x}", stop);
  return gradient + ")";
}

}  // namespace eddyline::report
