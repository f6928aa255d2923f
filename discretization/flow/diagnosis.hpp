/// Finds the place where a step has gone wrong, and words the error. Every call is collective.
#pragma once

#include <functional>
#include <string>

#include "core/error.hpp"
#include "core/memory/array.hpp"
#include "discretization/flow/flow.hpp"
#include "kernels/solvers/linear_solver.hpp"

namespace eddyline {

struct Extreme {
  CellLabel cell;
  Real value = 0;
  Real companion = 0;
};

class Diagnosis {
 public:
  /// `grid` has `label_of(row)`, and must outlive it.
  template <class Grid>
  Diagnosis(const Communicator& communicator, const Grid& grid)
      : communicator_(communicator), label_of_([&grid](Index row) { return grid.label_of(row); }) {}

  /// The cell of any rank with the largest magnitude, where NaN counts as infinite, and its entry of `companions`.
  /// Among equals it is the one with the lowest number.
  Extreme largest(const std::vector<Real>& values, const std::vector<Real>& companions) const;

  ComputationError blow_up(const Clock& clock, const Field<Real>& u, Index cells) const;
  ComputationError failed_solve(const Clock& clock, const SolveReport& report, Real target,
                                const Array<Real>& residual) const;

 private:
  Communicator communicator_;
  std::function<CellLabel(Index row)> label_of_;
};

/// "step 12 (t = 0.3)"
std::string step_text(const Clock& clock);

}  // namespace eddyline
