/// Random eddies as a sum of waves that are free of divergence (Kraichnan, Phys. Fluids 13, 1970). They are a function
/// of position, so neither the grid nor the ranks matter.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/math/sines.hpp"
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

/// At `Lanes` points at once.
template <int Lanes>
HOST_DEVICE void add_modes(const Mode* modes, const Real (&x)[3][Lanes], Real (&sum)[3][Lanes]) {
  for (int n = 0; n < mode_count; ++n) {
    const Mode mode = modes[n];
    Real waves[Lanes];
    for (int i = 0; i < Lanes; ++i) waves[i] = dot(mode.wave, Vec3{x[0][i], x[1][i], x[2][i]}) + mode.phase;
    wave_of<Wave::cosine>(waves, waves);
    UNROLL for (int axis = 0; axis < 3; ++axis) {
      for (int i = 0; i < Lanes; ++i) sum[axis][i] += waves[i] * mode.amplitude[axis];
    }
  }
}

}  // namespace eddyline
