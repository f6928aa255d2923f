#pragma once

#include <stdexcept>

#include "kernels/halo/column_map.hpp"
#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline {

/// What a solver needs of A, stored or not. Both products renew the ghosts of x, and are collective.
class LinearOperator {
 public:
  virtual ~LinearOperator() = default;

  virtual const Distribution& rows() const = 0;
  /// The length that x needs: its rows and room for the ghosts.
  virtual Index columns() const = 0;

  /// y = A x. Returns x . y.
  virtual Real multiply(View<Real> x, View<Real> y) = 0;
  /// r = b - A x. Returns its squared norm.
  virtual Real residual(View<Real> x, View<const Real> b, NormWeights weights, View<Real> r) = 0;

  /// Takes new values on the pattern of the set-up, whose settings had `takes_new_values`. They are on the device, in
  /// the order of that matrix's `value`, or of its `source` if it has one.
  virtual void update(View<const Real> /*values*/) { throw std::logic_error("this operator takes no new values"); }
};

}  // namespace eddyline
