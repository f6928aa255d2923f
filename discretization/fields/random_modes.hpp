/// Random eddies as a sum of waves that are free of divergence (Kraichnan, Phys. Fluids 13, 1970). They are a function
/// of position, so neither the grid nor the ranks matter.
#pragma once

#include <vector>

#include "discretization/fields/eddies.hpp"

namespace eddyline {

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
