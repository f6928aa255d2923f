#pragma once

#include <memory>

#include "discretization/les/face_terms.hpp"
#include "discretization/unstructured/coupling.hpp"
#include "discretization/unstructured/transport.hpp"

namespace eddyline {

template <int D>
struct MeshOperatorParts {
  Stencil& stencil;
  const Metrics& metrics;
  Transport<D>& transport;
  Coupling<D>& coupling;
};

/// Collective. The parts and the operators must outlive it.
template <int D>
std::unique_ptr<FaceTerms> make_face_terms(const MeshOperatorParts<D>& parts, Operators& operators,
                                           const FlowSettings& settings);

}  // namespace eddyline
