/// Values at points, from polynomials fitted to the cells around them with weights 1 / distance. The velocity's is
/// quadratic. The pressure's is linear, since a quadratic would amplify its checkerboard.
#pragma once

#include <vector>

#include "discretization/unstructured/probe_kernel.hpp"
#include "discretization/unstructured/stencil.hpp"

namespace eddyline {

class Probes {
 public:
  /// Throws `InputError` if a point is outside the mesh.
  Probes(const Stencil& stencil, const std::vector<Vec3>& points);

  /// Collective.
  std::vector<ProbeValue> sample(FieldView<const Real> u, View<const Real> p);

 private:
  const Stencil& stencil_;
  Index count_;
  Array<Offset> start_;
  Array<ProbeWeight> weights_;
  Array<Real> values_;
};

}  // namespace eddyline
