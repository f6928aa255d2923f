#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "discretization/input/functions.hpp"
#include "discretization/input/grid_kind.hpp"
#include "kernels/krylov/solver_settings.hpp"

namespace eddyline {

struct PressureSettings {
  SolverSettings solver;

  /// A solve ends when the cells' net outflow is this share of the flow through them, both per unit of area and as the
  /// root mean square over the cells.
  Real tolerance = 1e-6;

  /// The time scale tau of the Rhie-Chow interpolation, in s. The default is dt / 4.
  std::optional<Real> damping_time;

  static std::vector<TableKeys> keys();
  static PressureSettings read(const Tables& tables, const GridKind& grid);
};

/// That of `file`. Without one, a box gets the direct solver where that is faster. Unless a preconditioner is named,
/// blocks get BlockMG, and meshes and very long cells smoothed aggregation. Throws `InputError`; at `place` if the
/// choice does not suit the grid.
SolverSettings choose_solver(const GridKind& grid, const std::string& file, const Place& place);

/// For a file that chooses the direct solver, which has this `need`.
InputError unsuited_to_direct_solver(const Place& place, const std::string& need);

}  // namespace eddyline
