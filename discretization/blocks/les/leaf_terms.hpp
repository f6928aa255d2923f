#pragma once

#include <memory>

#include "discretization/blocks/transport.hpp"

namespace eddyline::blocks {

/// The geometry, the transport and the operators must outlive it.
template <int D>
std::unique_ptr<FaceTerms> make_face_terms(FlowGeometry& geometry, Transport<D>& transport, Operators& operators,
                                           const FlowSettings& settings);

}  // namespace eddyline::blocks
