#pragma once

#include <vector>

#include "core/memory/array.hpp"
#include "kernels/halo/column_map.hpp"

namespace eddyline {

/// A `SolutionHistory` on the host.
struct SavedSolutions {
  std::vector<Real> numbers;  ///< The count of solutions so far, then the Gram matrix.
  std::vector<std::vector<Real>> solutions;
};

/// The last few solutions of a system, whose best combination is the first guess of the next (Fischer, Comput. Methods
/// Appl. Mech. Eng. 163, 1998). They are kept as they are, with their Gram matrix X^T A X, and not made orthogonal:
/// then the oldest can simply be dropped, and the guess never has to start over. Every call is collective.
template <class T>
class SolutionHistory {
 public:
  SolutionHistory(Device& device, const Distribution& rows);

  /// The x among the combinations with the least error in the energy norm: X (X^T A X)^-1 X^T b.
  void guess(View<const T> b, View<T> x);
  /// Adds a solution, for which A x = b - r. At most one follows each guess.
  void remember(View<const T> x, View<const T> b, View<const T> r);

  SavedSolutions save() const;
  void restore(const SavedSolutions& saved);

 private:
  FieldView<const T> basis() const;
  /// Returns X^T b. The same pass gives `gram` the entries of the newest solution, if it lacks them.
  std::vector<Real> project(View<const T> b, std::vector<Real>& gram) const;

  Device& device_;
  Distribution rows_;
  Field<T> solutions_;
  Array<T> product_;  ///< A times the newest solution.
  std::vector<Real> gram_;
  bool gram_lacks_newest_ = false;
  long remembered_ = 0;
};

extern template class SolutionHistory<float>;
extern template class SolutionHistory<double>;

}  // namespace eddyline
