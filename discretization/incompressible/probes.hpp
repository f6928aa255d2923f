/// Values at points, from polynomials fitted to the cells around them with weights 1 / distance. The velocity's is
/// quadratic. The pressure's is linear, since a quadratic would amplify its checkerboard.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/memory/array.hpp"
#include "discretization/flow/flow.hpp"
#include "discretization/incompressible/probe_kernel.hpp"

namespace eddyline {

/// What probes need to know of a grid. Cells have their numbers in the whole of it.
struct ProbeGrid {
  struct Step {
    GlobalIndex cell = no_index;
    Vec3 offset{};         ///< To its centre.
    bool is_fluid = true;  ///< Whether that lies in the fluid.
  };

  int dimension = 3;
  /// Collective. From a point to its cell, which is `no_index` if it has none.
  std::function<Step(const Vec3& point)> locate;
  /// A cell's place in this rank's vectors, or `no_index`.
  std::function<Index(GlobalIndex cell)> row_of;
  /// From the centre of one of this rank's cells to the cells that share a face with it, periodic ones too.
  std::function<std::vector<Step>(Index row)> neighbours;
};

/// Collective. This rank's part in the values at a point that `locate` has found; nothing if no fluid is near.
std::optional<std::vector<ProbeWeight>> weights_around(const ProbeGrid& grid, const ProbeGrid::Step& home,
                                                       const Communicator& communicator);

class Probes {
 public:
  /// Collective. Throws `InputError` if a point is outside the fluid.
  Probes(Device& device, const Communicator& communicator, const ProbeGrid& grid, const std::vector<Vec3>& points);

  Index count() const { return count_; }
  /// The parts that this rank's cells add.
  std::vector<ProbeValue> sample(FieldView<const Real> u, View<const Real> p);

 private:
  Device& device_;
  Index count_;
  Array<Offset> start_;
  Array<ProbeWeight> weights_;
  Array<Real> values_;
};

}  // namespace eddyline
