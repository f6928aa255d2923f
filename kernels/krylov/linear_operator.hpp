#pragma once

#include <stdexcept>

#include <memory>
#include "kernels/halo/column_map.hpp"
#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline {

/// What a solver needs of A, stored or not, for vectors of T. The products renew the ghosts of x, and are collective.
template <class T>
class Products {
 public:
  virtual ~Products() = default;

  virtual const Distribution& rows() const = 0;
  /// The length that x needs: its rows and room for the ghosts.
  virtual Index columns() const = 0;

  /// y = A x. This rank's x . y is `Kept` at `totals`.
  virtual void queue_multiply(View<T> x, View<T> y, Real* totals) = 0;
  /// r = b - A x. Returns its squared norm.
  virtual Real residual(View<T> x, View<const T> b, NormWeights weights, View<T> r) = 0;
};

class LinearOperator : public Products<Real> {
 public:
  /// y = A x. Returns x . y.
  virtual Real multiply(View<Real> x, View<Real> y) = 0;

  /// Of an operator whose values never change. It multiplies differences of x, so that round-off does not move a
  /// constant. This operator must outlive it.
  virtual std::unique_ptr<Products<float>> in_single_precision() = 0;

  /// Takes new values on the pattern of the set-up, whose settings had `takes_new_values`. They are on the device, in
  /// the order of that matrix's `value`, or of its `source` if it has one.
  virtual void update(View<const Real> /*values*/) { throw std::logic_error("this operator takes no new values"); }
};

}  // namespace eddyline
