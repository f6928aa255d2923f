#pragma once

#include <vector>

#include "core/memory/array.hpp"
#include "kernels/halo/column_map.hpp"

namespace eddyline {

/// The last few solutions of a system, whose best combination is the first guess of the next (Fischer, Comput. Methods
/// Appl. Mech. Eng. 163, 1998). They are kept as they are, with their Gram matrix X^T A X, and not made orthogonal:
/// then the oldest can simply be dropped, and the guess never has to start over. Every call is collective.
class SolutionHistory {
 public:
  /// A copy on the host.
  struct Contents {
    std::vector<Real> numbers;  ///< The count of solutions so far, then the Gram matrix.
    std::vector<std::vector<Real>> solutions;
  };

  SolutionHistory(Device& device, const Distribution& rows);

  /// The x among the combinations with the least error in the energy norm: X (X^T A X)^-1 X^T b.
  void guess(View<const Real> b, View<Real> x);
  /// Adds a solution, for which A x = b - r.
  void remember(View<const Real> x, View<const Real> b, View<const Real> r);

  Contents save() const;
  void restore(const Contents& contents);

 private:
  FieldView<const Real> basis() const;

  Device& device_;
  Distribution rows_;
  Field<Real> solutions_;
  std::vector<Real> gram_;
  long remembered_ = 0;
};

}  // namespace eddyline
