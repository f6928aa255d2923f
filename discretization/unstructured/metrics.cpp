#include "discretization/unstructured/metrics.hpp"

namespace eddyline {
namespace {

Real own_volume(const Subdomain& subdomain) {
  Real volume = 0;
  for (const Index cell : subdomain.cells) volume += subdomain.mesh.cell_volume[cell];
  return volume;
}

}  // namespace

Metrics::Metrics(const Stencil& stencil, const BoundaryTypes& types)
    : is_irregular(stencil.communicator().any(eddyline::is_irregular(stencil.mesh()))),
      total_volume(stencil.communicator().sum(own_volume(stencil.subdomain()))),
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
