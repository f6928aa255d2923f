/// Finds the place where a step has gone wrong, and words the error. Every call that takes cells is collective.
#pragma once

#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/memory/array.hpp"
#include "discretization/fields/cells.hpp"
#include "discretization/fields/clock.hpp"

namespace eddyline {

struct Extreme {
  CellLabel cell;
  Real value = 0;
  Real companion = 0;
};

/// The cell of any rank with the largest magnitude, where NaN counts as infinite, and its entry of `companions` if
/// those are given. Among equals it is the one with the lowest number.
Extreme largest(const Cells& cells, const std::vector<Real>& values, const std::vector<Real>& companions = {});

template <class T>
ComputationError blow_up(const Cells& cells, const Clock& clock, FieldView<T> u);

/// "cell 12 (prism) at (0, 1, 0.5)", or on blocks "cell 12 (level 2) at (0, 1, 0.5)".
std::string to_string(const CellLabel& cell);

/// "step 12 (t = 0.3)"
std::string step_text(const Clock& clock);

}  // namespace eddyline
