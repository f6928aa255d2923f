#pragma once

#include <memory>

#include "discretization/grids/mass_matrix.hpp"
#include "discretization/poisson/pressure_solver.hpp"
#include "discretization/sources/sources.hpp"
#include "discretization/transport/momentum.hpp"

namespace eddyline {

/// The discrete operators of an incompressible flow on one grid.
template <class T>
struct Discretization {
  std::shared_ptr<Geometry> geometry;
  std::unique_ptr<Operators<T>> operators;
  std::unique_ptr<PressureSolver<T>> pressure_solver;
  std::unique_ptr<Momentum<T>> momentum;
  std::unique_ptr<MassMatrix> mass;  ///< None where every cell has the mass of a whole one.
  Carried carried = Carried::gradient;
};

/// du/dt = R(u, f) + sources - Gc p,   M f = 0
template <class T>
struct Equations : Discretization<T> {
  Equations(Discretization<T> made, const std::vector<SourceFactory>& factories)
      : Discretization<T>(std::move(made)),
        cells(this->geometry->cells()),
        boundaries(this->geometry->boundaries()),
        registry(cells),
        state(cells.device(), this->geometry->layout(), this->carried, registry),
        sources({*this->geometry, state}, *this->operators, factories) {}

  /// Collective. Evaluates the boundary velocities and the explicit forces.
  void set_time(Real time) {
    boundaries.set_time(time);
    sources.set_time(time);
  }

  /// Collective. Makes the state's Gc p that of its p.
  void find_pressure_gradient() {
    if (state.carried != Carried::nothing) return;
    if (state.grad_p.components() == 0) state.grad_p = {cells.device(), cells.count(), cells.dimension()};
    this->operators->cell_gradient(state.p(), state.grad_p.view());
  }

  /// Collective. After anything but a projection has changed the pressure.
  void follow_pressure() {
    this->operators->set_pressure_ghosts(state.pressures.view());
    if (state.carried != Carried::nothing) this->operators->cell_gradient(state.p(), state.grad_p.view());
  }

  /// A vector of cells, with room for ghosts.
  Field<T> make_velocity() const {
    return {cells.device(), this->geometry->layout().cells_and_ghosts, cells.dimension()};
  }

  const Cells& cells;
  Boundaries& boundaries;
  FieldRegistry registry;
  State<T> state;
  Sources<T> sources;
};

}  // namespace eddyline
