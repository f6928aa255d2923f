/// Compressible flows for tests.
#pragma once

#include "tests/support/flows.hpp"

namespace eddyline {

/// With outflows all round.
template <class Initial>
FlowSettings gas_on(const BlockGrid& grid, GasSettings gas, const Initial& initial) {
  FlowSettings settings = walled(grid, 0);
  std::ranges::fill(settings.boundaries, Outflow::condition());
  gas.initial = initial;
  if (gas.is_magnetic() && gas.flux == RiemannSolver::hllc) gas.flux = RiemannSolver::hlld;
  settings.compressible = gas;
  return settings;
}

/// It brings the `GasValues` of `gas(x, t)`.
template <class GasAt>
BoundaryCondition gas_inflow(const GasAt& gas) {
  BoundaryCondition inflow = Inflow::condition({[=](const Vec3& x, Real t) { return gas(x, t).velocity; }, true, true});
  inflow.density = {[=](const Vec3& x, Real t) { return gas(x, t).density; }, true};
  inflow.absolute_pressure = {[=](const Vec3& x, Real t) { return gas(x, t).pressure; }, true};
  inflow.magnetic_field = {[=](const Vec3& x, Real t) { return gas(x, t).magnetic_field; }, true, true};
  return inflow;
}

inline GasSettings mood(int degree) { return {.scheme = GasScheme::mood, .degree = degree}; }

/// From 0 to `length` along x, and so wide that only that axis limits the step.
inline BlockGrid tube(Index cells, Real length = 1) {
  return make_block_grid(
      {.dimension = 2, .upper = {length, 100 * length}, .cells = {cells, 8}, .periodic = {false, true}}, {}, {},
      Communicator::serial());
}

/// The mean over a tube's cells of the distance of one saved array from `exact(x)`.
template <class Exact>
Real mean_error(const BlockGrid& grid, Trial& trial, const std::string& name, const Exact& exact) {
  const Snapshot snapshot = trial->save();
  Real sum = 0;
  for (Index cell = 0; const Real value : snapshot.cells.at(name))
    sum += std::abs(value - exact(grid.forest.cell_centre(cell++)[0]));
  return sum / grid.forest.cell_count();
}

}  // namespace eddyline
