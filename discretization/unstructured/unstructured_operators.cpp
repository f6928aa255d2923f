#include "discretization/unstructured/unstructured_operators.hpp"

#include "discretization/grids/unstructured/mesh_geometry.hpp"
#include "discretization/operators/face_operators.hpp"

namespace eddyline {

std::unique_ptr<Operators<Real>> make_unstructured_operators(Device& device, const Communicator& communicator,
                                                             const Subdomain& subdomain, const FlowSettings& settings) {
  const auto geometry = std::make_shared<MeshGeometry>(device, communicator, subdomain, settings.boundaries);
  return with_dimension(subdomain.mesh.dimension, [&](auto D) -> std::unique_ptr<Operators<Real>> {
    return std::make_unique<FaceOperators<MeshFaces<Real, D>>>(geometry);
  });
}

}  // namespace eddyline
