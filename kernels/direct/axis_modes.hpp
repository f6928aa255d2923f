/// The modes of an axis, K v = lambda H v. Each has a mean square of one. On a singular axis the first is constant.
#pragma once

#include <array>
#include <complex>
#include <optional>
#include <vector>

#include "kernels/direct/box_system.hpp"

namespace eddyline {

/// The largest share by which a width or a link differs from that of a uniform axis.
Real unevenness(const BoxAxis& axis);

/// Whether its modes are sines and cosines. Far from the origin, the round-off of coordinates leaves it this uneven.
inline bool is_uniform(const BoxAxis& axis) { return unevenness(axis) < 1e-8; }

/// The radices of a fast Fourier transform of this length, unless it has a prime factor above 7.
std::optional<std::vector<int>> radices_of(Index length);

/// The modes of a uniform axis, from a complex transform Z of the same length (Makhoul 1980). Z is made in place, by
/// decimation in frequency, and the modes stay in the order in which that leaves them.
struct FourierModes {
  /// Mode p is weight_p Z_p + conj(weight_p) Z_q, for the q that it is paired with.
  struct Pair {
    std::array<Index, 2> places;
    std::array<std::complex<Real>, 2> weights;
  };

  std::vector<Real> eigenvalues;
  std::vector<int> radices;
  bool is_folded = false;                  ///< Whether the even cells come first, and then the odd ones in reverse.
  std::vector<std::complex<Real>> twists;  ///< A factor for each of those places. Empty if all are one.
  std::vector<Pair> pairs;
};

FourierModes fourier_modes(const BoxAxis& axis);

struct DenseModes {
  std::vector<Real> eigenvalues;
  std::vector<Real> vectors;  ///< One after the other.
};

/// Of any axis. Unless it is uniform, the work is cubic in its length.
DenseModes dense_modes(const BoxAxis& axis);

}  // namespace eddyline
