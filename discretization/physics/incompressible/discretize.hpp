/// Puts the operators of one phase together for a kind of grid, a dimension and a storage type.
#pragma once

#include <memory>

#include "core/wall_phases.hpp"
#include "discretization/operators/face_operators.hpp"
#include "discretization/physics/flow_settings.hpp"
#include "discretization/poisson/blocks/block_solver.hpp"
#include "discretization/poisson/direct/direct_pressure_solver.hpp"
#include "discretization/poisson/krylov_pressure_solver.hpp"
#include "discretization/poisson/mesh_solver.hpp"
#include "discretization/time/equations.hpp"
#include "discretization/transport/face_momentum.hpp"

namespace eddyline {

/// Collective.
template <class Faces, class T = typename Faces::Value>
Discretization<T> discretize(const std::shared_ptr<typename Faces::Geometry>& grid, const FlowSettings& settings) {
  const auto make_solver = [&] {
    if (auto solver = make_direct_pressure_solver<Faces>(*grid, settings.pressure.solver)) return solver;
    return make_krylov_pressure_solver<T>(grid->device(), make_poisson_solver(*grid, settings.pressure.solver),
                                          Coefficients::constant);
  };
  return {grid,
          std::make_unique<FaceOperators<Faces>>(grid),
          in_phase(WallPhase::pressure_solver, make_solver),
          std::make_unique<FaceMomentum<Faces>>(*grid, settings.viscosity, settings.subgrid, settings.convection),
          grid->mass_matrix(Variable::velocity),
          Faces::is_structured ? Carried::nothing : Carried::gradient_and_change};
}

}  // namespace eddyline
