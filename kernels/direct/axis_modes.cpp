#include "kernels/direct/axis_modes.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <numbers>

#include "core/error.hpp"

namespace eddyline {
namespace {

using std::numbers::pi;
using std::numbers::sqrt2;

/// The modes of a uniform axis that is not periodic are cos(angle (j + 1/2)), times (-1)^j if its lower end is fixed.
struct Waves {
  explicit Waves(const BoxAxis& axis)
      : n(axis.size()),
        width(axis.length() / n),
        is_periodic(axis.is_periodic),
        alternates(!is_periodic && axis.links.front() > 0),
        has_unlike_ends(!is_periodic && alternates != (axis.links.back() > 0)) {}

  Real angle(Index k) const { return (is_periodic ? 2.0 * k : has_unlike_ends ? k + 0.5 : k) * pi / n; }
  Real amplitude(Index k) const { return angle(k) == 0 ? 1 : sqrt2; }
  Real eigenvalue(Index k) const { return square(2 * std::sin((alternates ? pi - angle(k) : angle(k)) / 2) / width); }

  /// The periodic ones are Hartley's.
  Real value(Index k, Index j) const {
    if (is_periodic) return sqrt2 * std::sin(angle(k * j % n) + pi / 4);
    return (alternates && j % 2 == 1 ? -1 : 1) * amplitude(k) * std::cos(angle(k) * (j + 0.5));
  }

  Index partner(Index k) const { return has_unlike_ends ? n - 1 - k : (n - k) % n; }
  std::complex<Real> weight(Index k) const {
    return is_periodic ? std::complex(0.5, 0.5) : std::polar(amplitude(k) / 2, -angle(k) / 2);
  }
  std::complex<Real> twist(Index place) const {
    const bool is_negated = 2 * place >= n && alternates != has_unlike_ends;
    return (is_negated ? -1.0 : 1.0) * std::polar(1.0, has_unlike_ends ? -pi * place / n : 0);
  }

  Index n;
  Real width;
  bool is_periodic;
  bool alternates;
  bool has_unlike_ends;
};

/// Where a transform leaves a frequency: its digits are reversed.
Index place_of_frequency(Index k, Index n, const std::vector<int>& radices) {
  Index place = 0;
  for (const int radix : radices) {
    n /= radix;
    place += k % radix * n;
    k /= radix;
  }
  return place;
}

/// From the symmetric matrix H^-1/2 K H^-1/2.
DenseModes graded_modes(const BoxAxis& axis) {
  const Index n = axis.size();
  const Eigen::VectorXd roots = Eigen::Map<const Eigen::VectorXd>(axis.widths.data(), n).cwiseSqrt();
  Eigen::MatrixXd matrix = Eigen::MatrixXd::Zero(n, n);
  for (Index j = 0; j < n; ++j) {
    matrix(j, j) += (axis.links[j] + axis.links[j + 1]) / axis.widths[j];
    if (j == 0 && !axis.is_periodic) continue;
    const Index before = (j + n - 1) % n;
    const Real coupling = axis.links[j] / (roots[j] * roots[before]);
    matrix(j, before) -= coupling;
    matrix(before, j) -= coupling;
  }
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(matrix);
  if (solver.info() != Eigen::Success) throw ComputationError("the modes of a graded axis were not found");

  DenseModes modes{{solver.eigenvalues().begin(), solver.eigenvalues().end()}, {}};
  const Real length = axis.length();
  const Eigen::VectorXd constant = roots / std::sqrt(length);
  for (Index k = 0; k < n; ++k) {
    Eigen::VectorXd vector = solver.eigenvectors().col(k);
    if (axis.is_singular()) vector += ((k == 0 ? 1 : 0) - constant.dot(vector)) * constant;
    if (axis.is_singular() && k == 0) vector = constant;
    for (Index j = 0; j < n; ++j) modes.vectors.push_back(vector[j] / constant[j]);
    // On a steeply graded axis, the smallest ones may drown in the round-off of the largest.
    modes.eigenvalues[k] = axis.is_singular() && k == 0 ? 0 : std::max(modes.eigenvalues[k], 1 / square(length));
  }
  return modes;
}

}  // namespace

Real unevenness(const BoxAxis& axis) {
  const Index n = axis.size();
  const Real width = axis.length() / n;
  Real largest = 0;
  for (const Real own : axis.widths) largest = std::max(largest, std::abs(own / width - 1));
  for (Index face = 0; face <= n; ++face) {
    const bool is_end = !axis.is_periodic && face % n == 0;
    if (is_end && axis.links[face] == 0) continue;
    largest = std::max(largest, std::abs(axis.links[face] * width / (is_end ? 2 : 1) - 1));
  }
  return largest;
}

std::optional<std::vector<int>> radices_of(Index length) {
  std::vector<int> radices;
  for (const int radix : {8, 4, 2, 3, 5, 7}) {
    for (; length % radix == 0; length /= radix) radices.push_back(radix);
  }
  return length == 1 ? std::optional(radices) : std::nullopt;
}

FourierModes fourier_modes(const BoxAxis& axis) {
  const Waves waves(axis);
  FourierModes modes{std::vector<Real>(waves.n), radices_of(waves.n).value(), !waves.is_periodic};
  const auto place_of = [&](Index k) { return place_of_frequency(k, waves.n, modes.radices); };
  for (Index k = 0; k < waves.n; ++k) {
    const Index other = waves.partner(k);
    modes.eigenvalues[place_of(k)] = waves.eigenvalue(k);
    if (k <= other) modes.pairs.push_back({{place_of(k), place_of(other)}, {waves.weight(k), waves.weight(other)}});
    if (!axis.is_singular()) modes.twists.push_back(waves.twist(k));
  }
  return modes;
}

DenseModes dense_modes(const BoxAxis& axis) {
  if (!is_uniform(axis)) return graded_modes(axis);
  const Waves waves(axis);
  DenseModes modes;
  for (Index k = 0; k < waves.n; ++k) {
    modes.eigenvalues.push_back(waves.eigenvalue(k));
    for (Index j = 0; j < waves.n; ++j) modes.vectors.push_back(waves.value(k, j));
  }
  return modes;
}

}  // namespace eddyline
