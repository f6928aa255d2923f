/// Keeps the divergence of B at zero: the field on a face changes by the electric field around its edges alone (Evans
/// and Hawley, Astrophys. J. 332, 1988). For two axes a and b, with Omega = u_a B_b - u_b B_a on their edges,
///
///     dB_a/dt = dOmega/db,   dB_b/dt = -dOmega/da
#pragma once

#include "discretization/physics/compressible/tiles.hpp"

namespace eddyline::compressible {

template <class Gas>
struct EdgeFields {
  static constexpr int D = Gas::dimension;
  static constexpr int pairs = D == 2 ? 1 : 3;  ///< Pair a is the axes a and a + 1, counted round.
  using Corners = typename TileShape<D>::Corners;
  Patch<Corners, pairs> omega;  ///< On the edges that begin at each cell's lowest corner.

  /// The mean of the four faces around an edge, each carried to it with the slope on its upwind side (Gardiner and
  /// Stone, J. Comput. Phys. 205, 2005). `middle` is the cells' W at mid-step.
  template <class Team, class Middle>
  HOST_DEVICE void find(const Team& team, const Middle& middle, const FaceFluxes<Gas, 1>& fluxes, const Vec3& courant) {
    using Number = typename Team::Number;
    team.for_each(
        Corners{}, VISIT_SITE {
          Vec<Number, pairs> values;
          UNROLL for (int a = 0; a < pairs; ++a) {
            const int b = (a + 1) % 3;
            values[a] = 0.25 * (two_faces(a, b, at, middle, fluxes, courant[a]) -
                                two_faces(b, a, at, middle, fluxes, courant[b]));
          }
          omega.store(at, values);
        });
  }

  /// Takes a cell's B and its half rises from `old` to the end of the step.
  template <class Number>
  HOST_DEVICE void advance(const Site<Number>& at, const Vec3& courant, const Vec<Number, Gas::count>& old,
                           Vec<Number, Gas::count>& U, Vec<Number, D>& rises) const {
    Number gain[D][2] = {};  // Of the lower and the upper face.
    UNROLL for (int a = 0; a < pairs; ++a) {
      const int b = (a + 1) % 3;
      UNROLL for (int end = 0; end < 2; ++end) {
        gain[a][end] += courant[b] * (omega(at.moved(a, end).moved(b, 1), a) - omega(at.moved(a, end), a));
        gain[b][end] -= courant[a] * (omega(at.moved(b, end).moved(a, 1), a) - omega(at.moved(b, end), a));
      }
    }
    UNROLL for (int axis = 0; axis < D; ++axis) {
      U[Gas::field + axis] = old[Gas::field + axis] + 0.5 * (gain[axis][1] + gain[axis][0]);
      rises[axis] += 0.5 * (gain[axis][1] - gain[axis][0]);
    }
  }

 private:
  /// The sum of the two faces across a. The upwind side changes smoothly where next to no mass crosses.
  template <class Number, class Middle>
  HOST_DEVICE static Number two_faces(int a, int b, const Site<Number>& edge, const Middle& middle,
                                      const FaceFluxes<Gas, 1>& fluxes, Real courant) {
    Number sum = 0;
    UNROLL for (int row = -1; row <= 0; ++row) {
      const Site<Number> face = edge.moved(b, row);
      Number rise[2];  // From the cells below and above the face, to their faces at the edge.
      UNROLL for (int side = 0; side < 2; ++side) {
        const Site<Number> cell = face.moved(a, side - 1);
        rise[side] = -fluxes(b, edge.moved(a, side - 1), Gas::field + a) -
                     middle(cell, 1 + a) * middle(cell, Gas::field + b) +
                     middle(cell, 1 + b) * middle(cell, Gas::field + a);
      }
      const Number drift = (1000 * courant) * fluxes(a, face, 0) / (middle(face, 0) + middle(face.moved(a, -1), 0));
      const Number from_below = fmin(fmax(0.5 + drift, Number(0)), Number(1));
      sum += fluxes(a, face, Gas::field + b) + rise[1] + from_below * (rise[0] - rise[1]);
    }
    return sum;
  }
};

}  // namespace eddyline::compressible
