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

/// That of `file`, which may be empty. Unless it names a preconditioner, blocks get BlockMG, and meshes and very long
/// cells smoothed aggregation. Throws `InputError`; at `place` if the preconditioner does not suit the grid.
SolverSettings choose_solver(const GridKind& grid, const std::string& file, const Place& place);

}  // namespace eddyline
