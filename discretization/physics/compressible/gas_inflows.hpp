#pragma once

#include <optional>
#include <vector>

#include "discretization/boundaries/boundary_condition.hpp"
#include "discretization/boundaries/face_values.hpp"
#include "discretization/physics/compressible/given_gas_kernels.hpp"

namespace eddyline::compressible {

/// The states that inflows give to some ghost cells: means over their faces, along the axes on which cells hold means.
class GasInflows {
 public:
  struct Ghost {
    Index boundary;
    Vec3 centre;  ///< Of its face.
    int axis;
    unsigned wall_axes;
  };

  /// `ghosts` are in the order of their boundaries.
  GasInflows(const GasCells& gas, const std::vector<BoundaryCondition>& conditions, const std::vector<Ghost>& ghosts);

  bool empty() const { return ghosts_.size() == 0; }

  /// Merges this rank's totals of `SetInflowStates` into `totals`. `states` may be left out.
  void evaluate(Real time, FieldView<Real> states, SetInflowStates::Result& totals);

 private:
  const GasCells& gas_;
  Array<InflowGhost> ghosts_;
  Array<Real> weights_;
  std::optional<FaceValues> values_;
};

}  // namespace eddyline::compressible
