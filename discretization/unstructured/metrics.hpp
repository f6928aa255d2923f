#pragma once

#include <numeric>

#include "discretization/unstructured/stencil.hpp"

namespace eddyline {

/// The geometry that all operators read.
struct Metrics {
  explicit Metrics(const Stencil& stencil)
      : is_irregular(eddyline::is_irregular(stencil.mesh())),
        total_volume(std::accumulate(stencil.mesh().cell_volume.begin(), stencil.mesh().cell_volume.end(), Real{0})),
        S(stencil.vectors_of_links<Real>([](const Link& link) { return link.S; })),
        inverse_volume(stencil.on_cells<Real>([&](Index cell) { return 1 / stencil.mesh().cell_volume[cell]; })) {}

  bool is_irregular;  ///< If not, the operators skip all corrections.
  Real total_volume;
  Field<Real> S;
  Array<Real> inverse_volume;
};

}  // namespace eddyline
