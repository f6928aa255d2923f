/// The operators that couple velocity and pressure. With cell velocities u, face fluxes f and volumes V:
///
///     M      sums the fluxes out of a cell
///     Gamma  interpolates cell velocities to face fluxes
///     G      is the face gradient times the face's area: -M^T, scaled
///     Gc     is the cell gradient: V Gc = -(M Gamma)^T
///
/// Every call but `layout` is collective. An operator that gathers from a vector sets that vector's ghosts. Sums are
/// this rank's alone, so that the caller can complete several in one all-reduce.
#pragma once

#include "core/device/kernel.hpp"
#include "discretization/boundaries/boundary_condition.hpp"
#include "discretization/fields/layout.hpp"
#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline {

struct FluxBalance {
  Real squared_divergence = 0;   ///< The sum of V (M f / V)^2.
  Real squared_throughflow = 0;  ///< The flow through the cells, in the norm of the given weights.
};

/// The beginning of a projection: result = Gamma v + beta f - theta (G p - b), and poisson_rhs = -M result.
template <class T>
struct FluxPrediction {
  FieldView<T> v;
  T beta;
  View<const T> f;
  T theta;
  View<const T> p;         ///< With its ghosts.
  View<const T> balanced;  ///< b. May be left out.
  View<T> result;
  View<T> poisson_rhs;
  NormWeights weights;
};

/// Its end, with the solution q:
///
///     f = predicted - G q,   u = v - theta (Gc p - b) - Gc q,   p += q / dt
template <class T>
struct Correction {
  View<const T> predicted;
  FieldView<const T> v;
  T theta;
  T dt;
  FieldView<const T> balanced;  ///< b. May be left out.
  FieldView<T> pressures;       ///< p and q, which becomes the change of p. Both are left with their ghosts.
  View<T> f;
  FieldView<T> u;
  FieldView<T> grad_p;         ///< If it is carried along, as it must be on an irregular mesh.
  FieldView<T> grad_p_change;  ///< Likewise.
};

/// The sums of V |u|^2 / 2 and of V (M f / V)^2, and the largest |u|^2.
using CorrectionTotals = Totals<2, 1>;

/// Whether a balanced force comes with its ghosts at the boundaries.
enum class ForceGhosts { unset, given };

template <class T>
class Operators {
 public:
  virtual ~Operators() = default;

  virtual Layout layout() const = 0;

  /// f = a Gamma u + b f
  virtual void interpolate(Real a, FieldView<T> u, BoundaryValues values, Real b, View<T> f) = 0;

  /// result = a M f
  virtual FluxBalance divergence(Real a, View<const T> f, View<T> result, NormWeights weights = {}) = 0;

  /// result = f - a G p in another vector, and poisson_rhs = -M result. Either may be left out.
  virtual FluxBalance subtract_face_gradient(Real a, View<T> p, View<const T> f, View<T> result, View<T> poisson_rhs,
                                             NormWeights weights = {}) = 0;

  /// gradient = Gc p
  virtual void cell_gradient(View<T> p, FieldView<T> gradient) = 0;

  virtual void set_pressure_ghosts(FieldView<T> pressures) = 0;
  virtual FluxBalance predict_fluxes(const FluxPrediction<T>& prediction) = 0;
  virtual CorrectionTotals correct(const Correction<T>& correction) = 0;

  /// G and Gc of the differences in pressure that would balance a force per unit mass between the cells' centres. A
  /// force that is a gradient is then taken up by the pressure alone, and moves nothing.
  virtual void balance(FieldView<T> force, View<T> on_faces, FieldView<T> in_cells,
                       ForceGhosts ghosts = ForceGhosts::unset) = 0;
};

}  // namespace eddyline
