#include "discretization/unstructured/mesh_flow.hpp"

#include "discretization/grids/unstructured/mesh_geometry.hpp"
#include "discretization/physics/incompressible/discretize.hpp"
#include "discretization/physics/incompressible/incompressible_flow.hpp"

namespace eddyline {

template <class T>
Discretization<T> discretize(Device& device, const Communicator& communicator, const Subdomain& subdomain,
                             const FlowSettings& settings) {
  const MetricNeeds needs{.is_single = std::is_same_v<T, float>, .has_scalar = settings.scalar.has_value()};
  const auto geometry = std::make_shared<MeshGeometry>(device, communicator, subdomain, settings.boundaries, needs);
  return with_dimension(subdomain.mesh.dimension,
                        [&](auto D) { return discretize<MeshFaces<T, D>>(geometry, settings); });
}

template Discretization<float> discretize(Device&, const Communicator&, const Subdomain&, const FlowSettings&);
template Discretization<double> discretize(Device&, const Communicator&, const Subdomain&, const FlowSettings&);

std::unique_ptr<Flow> make_flow(Device& device, const Communicator& communicator, const Subdomain& subdomain,
                                const FlowSettings& settings) {
  return settings.numerics.with_precision([&]<class T>(T) {
    return make_incompressible_flow(discretize<T>(device, communicator, subdomain, settings), settings);
  });
}

}  // namespace eddyline
