#include "discretization/blocks/block_flow.hpp"

#include "discretization/grids/blocks/block_geometry.hpp"
#include "discretization/physics/compressible/gas_flow.hpp"
#include "discretization/physics/incompressible/discretize.hpp"
#include "discretization/physics/incompressible/incompressible_flow.hpp"
#include "discretization/physics/two_phase/two_phase_flow.hpp"

namespace eddyline {

template <class T>
Discretization<T> discretize(Device& device, const Communicator& communicator, const BlockGrid& grid,
                             const FlowSettings& settings) {
  const auto geometry =
      std::make_shared<blocks::BlockGeometry>(device, communicator, grid, settings.boundaries, settings.numerics.order);
  return with_dimension(grid.forest.dimension(),
                        [&](auto D) { return discretize<blocks::BlockFaces<T, D>>(geometry, settings); });
}

template Discretization<float> discretize(Device&, const Communicator&, const BlockGrid&, const FlowSettings&);
template Discretization<double> discretize(Device&, const Communicator&, const BlockGrid&, const FlowSettings&);

std::unique_ptr<Flow> make_flow(Device& device, const Communicator& communicator, const BlockGrid& grid,
                                const FlowSettings& settings) {
  if ((settings.compressible || settings.phases) && grid.forest.box().is_graded())
    throw InputError({}, "graded blocks are for one incompressible phase only");
  if (settings.compressible) return compressible::make_gas_flow(device, communicator, grid, settings);
  if (settings.phases) return blocks::make_two_phase_flow(device, communicator, grid, settings);
  return settings.numerics.with_precision([&]<class T>(T) {
    return make_incompressible_flow(discretize<T>(device, communicator, grid, settings), settings);
  });
}

}  // namespace eddyline
