/// Means and covariances on the host.
#pragma once

#include <array>
#include <vector>

#include "core/types.hpp"

namespace eddyline {

/// A mean, or the covariance of the two variables whose means have these places in `moment_kinds`.
struct MomentKind {
  const char* name;
  int first = no_index;
  int second = no_index;

  constexpr bool is_mean() const { return first == no_index; }
};

constexpr int pressure_moment = 3;
constexpr int scalar_moment = 10;  ///< A flow without a scalar has the moments before it.
constexpr std::array<MomentKind, 15> moment_kinds{{{"u"},
                                                   {"v"},
                                                   {"w"},
                                                   {"p"},
                                                   {"uu", 0, 0},
                                                   {"vv", 1, 1},
                                                   {"ww", 2, 2},
                                                   {"uv", 0, 1},
                                                   {"uw", 0, 2},
                                                   {"vw", 1, 2},
                                                   {"T"},
                                                   {"TT", scalar_moment, scalar_moment},
                                                   {"uT", 0, scalar_moment},
                                                   {"vT", 1, scalar_moment},
                                                   {"wT", 2, scalar_moment}}};

/// For each kind, a value for each of the rank's cells, or none if all are zero: those of w in 2D, and the covariances
/// of a single state.
using Moments = std::vector<std::vector<Real>>;

inline Real moment_in(const Moments& moments, std::size_t kind, Offset row) {
  return moments[kind].empty() ? 0 : moments[kind][row];
}

}  // namespace eddyline
