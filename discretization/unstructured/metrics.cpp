#include "discretization/unstructured/metrics.hpp"

#include <numeric>

namespace eddyline {

Metrics::Metrics(const Stencil& stencil, const BoundaryTypes& types)
    : is_irregular(eddyline::is_irregular(stencil.mesh())),
      total_volume(std::accumulate(stencil.mesh().cell_volume.begin(), stencil.mesh().cell_volume.end(), Real{0})),
      inverse_volume(stencil.on_cells<Real>([&](Index cell) { return 1 / stencil.mesh().cell_volume[cell]; })) {
  const Mesh& mesh = stencil.mesh();
  SlotValues<Real> areas(stencil, mesh.dimension);
  SlotValues<Real> coefficients(stencil, 1);
  SlotValues<float> biases(stencil, is_irregular ? 1 : 0);
  SlotValues<float> skews(stencil, is_irregular ? mesh.dimension : 0);
  SlotValues<float> remainders(stencil, is_irregular ? mesh.dimension : 0);
  stencil.for_each_slot([&](Index cell, Index face, Offset /*entry*/, Offset slot) {
    const Link link = link_of(mesh, cell, face);
    areas.set(slot, link.S);
    coefficients.set(slot, types.is(link, BoundaryType::outflow) ? 0 : link.a);
    biases.set(slot, link.bias);
    skews.set(slot, link.skew);
    remainders.set(slot, link.non_orthogonal());
  });
  S = areas.upload();
  viscous_a = coefficients.upload();
  bias = biases.upload();
  skew = skews.upload();
  non_orthogonal = remainders.upload();
}

}  // namespace eddyline
