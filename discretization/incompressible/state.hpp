#pragma once

#include <optional>

#include "core/memory/array.hpp"
#include "discretization/flow/snapshot.hpp"
#include "discretization/incompressible/operators.hpp"
#include "kernels/krylov/solution_history.hpp"

namespace eddyline {

/// All that the next step reads.
struct State {
  State(Device& device, const Layout& layout);

  Snapshot save_cells(Index cells) const;
  /// Adds the fluxes and the earlier corrections, which belong to one grid.
  void save_rest(const Operators& operators, Snapshot& snapshot) const;
  /// Throws `InputError` if an entry is missing or has another length.
  void restore(const Operators& operators, const Snapshot& snapshot);
  void restore_cells(Index cells, const Snapshot& snapshot);

  Clock clock;
  Real earlier_dt = 0;  ///< Of the step before the last.
  Real nominal_dt = 0;  ///< Of the last step.
  /// The speed that the start, the boundaries and the force can account for. A flow far beyond it has blown up.
  Real plausible_speed = 0;

  Field<Real> u;
  Array<Real> f;
  Array<Real> p;              ///< In the middle of the last step.
  Field<Real> grad_p;         ///< Gc p. Carrying it along leaves a step one Gc to apply, that of the correction.
  Field<Real> grad_p_change;  ///< In the last step.
  Field<Real> rates;          ///< The sum of a step's R so far, or the last R.
  Real rate_age = 0;          ///< How long ago Adams-Bashforth's last R was taken; zero if there is none.
  std::optional<SolutionHistory> corrections;  ///< Where the pressure matrix stays the same.
  /// A force that acts as G p does, with the opposite sign. It is found anew for each step; most flows have none.
  Array<Real> face_force;
};

}  // namespace eddyline
