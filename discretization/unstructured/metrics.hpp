#pragma once

#include "discretization/unstructured/stencil.hpp"

namespace eddyline {

/// The geometry that the operators read: the members of `Link` for each slot, and the volumes.
struct Metrics {
  /// Collective.
  Metrics(const Stencil& stencil, const BoundaryTypes& types);

  bool is_irregular;  ///< If not, the operators skip all corrections.
  Real total_volume;
  Array<Real> inverse_volume;
  Field<Real> S;
  Field<Real> viscous_a;  ///< Zero on an outflow.

  /// The corrections. They are exactly equal or opposite in the two slots of a face, so single precision spoils no
  /// symmetry. A regular mesh has none.
  Field<float> bias;
  Field<float> skew;
  Field<float> non_orthogonal;
};

}  // namespace eddyline
