/// Random eddies as a sum of waves that are free of divergence (Kraichnan, Phys. Fluids 13, 1970). They are a function
/// of position, so neither the grid nor the ranks matter.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "discretization/input/functions.hpp"

namespace eddyline {

/// A field of random eddies.
struct Eddies {
  Real length = 1;  ///< The wavelength of the largest.
  std::uint64_t seed = 0;

  /// Those that belong to the key `size`, if that is given. Their keys are `SIZE_length` and `seed`.
  static std::optional<Eddies> read(const Section& section, const std::string& size);
};

/// amplitude cos(wave . x + phase)
struct Mode {
  Vec3 wave;
  Vec3 amplitude;
  Real phase;
};

constexpr int mode_count = 60;

/// Wavelengths reach from the eddies' length to a quarter of it, with a spectrum of k^(-5/3). Each component of their
/// sum has a variance of one.
std::vector<Mode> random_modes(const Eddies& eddies, int dimension);

HOST_DEVICE Vec3 sum_of_modes(const Mode* modes, const Vec3& x) {
  Vec3 sum{};
  for (int n = 0; n < mode_count; ++n) sum += cos(dot(modes[n].wave, x) + modes[n].phase) * modes[n].amplitude;
  return sum;
}

}  // namespace eddyline
