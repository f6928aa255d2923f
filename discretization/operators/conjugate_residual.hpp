/// The method of conjugate residuals, Orthomin(1), for an implicit step. Scaled by its diagonal, the matrix is a
/// symmetric positive definite part plus a skew one, so the residual never grows. With either of diffusion and central
/// convection alone it equals full GMRES (Eisenstat, Elman and Schultz, SIAM J. Numer. Anal. 20, 1983).
#pragma once

#include <cmath>

#include "core/device/launch.hpp"
#include "core/memory/array.hpp"
#include "discretization/fields/cells.hpp"
#include "discretization/operators/stage.hpp"

namespace eddyline {

/// p = r + beta p,   q = z + beta q,   x += alpha p,   r -= alpha q. It sums |r|^2.
struct UpdateDirections {
  static constexpr std::string_view name = "implicit_update";
  static constexpr Family family = Family::axpy;
  using Result = Totals<1>;

  float alpha;
  float beta;
  float kept;  ///< Of x.
  FieldView<float> z;
  FieldView<float> p;
  FieldView<float> q;
  FieldView<float> x;
  FieldView<float> r;

  Cost cost_per_row() const { return {.bytes = 9.0 * x.components * sizeof(float), .flops = 10.0 * x.components}; }

  /// All loads come before the first store, which a GPU could not move them past.
  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    for (int i = 0; i < x.components; ++i) {
      const auto residual = r.component(i)[row];
      const auto direction = residual + beta * p.component(i)[row];
      const auto image = z.component(i)[row] + beta * q.component(i)[row];
      const auto solution = kept * x.component(i)[row] + alpha * direction;
      p.component(i).store(row, direction);
      q.component(i).store(row, image);
      x.component(i).store(row, solution);
      r.component(i).store(row, residual - alpha * image);
      totals.add(0, square(as<Real>(residual - alpha * image)));
    }
  }
};

/// It finds a correction, for which single precision is enough.
class ConjugateResidual {
 public:
  static constexpr int most_iterations = 1000;

  ConjugateResidual(const Cells& cells, Index cells_and_ghosts, int components)
      : cells_(cells), r_(cells.device(), cells_and_ghosts, components) {
    for (Field<float>* field : {&z_, &p_, &q_, &x_}) *field = {cells.device(), cells.count(), components};
  }

  /// Over the diagonal. The caller sets it before `solve`.
  FieldView<float> residual() { return r_.view(); }
  FieldView<const float> solution() const { return x_.view(); }

  /// Collective. Iterates, at least once, until the residual's plain 2-norm is at most `target`: a norm weighted by the
  /// volumes would overlook thin cells. `multiply` takes an `ImplicitProduct` and gives this rank's `ImplicitSums`.
  /// Returns whether it has converged.
  template <class T, class Multiply>
  bool solve(ImplicitProduct<T> product, Real target, const Multiply& multiply) {
    product.r = r_.view();
    product.q = q_.view();
    product.z = z_.view();
    Real qq = 0;
    for (iterations_ = 1; iterations_ <= most_iterations; ++iterations_) {
      ImplicitSums sums = multiply(product);
      cells_.communicator().sum(sums.values);
      const auto [zq, zr, zz] = sums.values;
      const Real beta = qq > 0 ? -zq / qq : 0;
      qq = zz + beta * zq;
      const UpdateDirections update{static_cast<float>(qq > 0 ? zr / qq : 0),
                                    static_cast<float>(beta),
                                    iterations_ > 1 ? 1.0F : 0.0F,
                                    z_.view(),
                                    p_.view(),
                                    q_.view(),
                                    x_.view(),
                                    r_.view()};
      const Real residual = std::sqrt(reduce(cells_.device(), cells_.communicator(), cells_.rows(), update).sum(0));
      if (!(residual > target)) return std::isfinite(residual);
    }
    return false;
  }

  /// Of the last solve.
  int iterations() const { return iterations_; }

 private:
  const Cells& cells_;
  Field<float> r_;
  Field<float> z_;
  Field<float> p_;
  Field<float> q_;
  Field<float> x_;
  int iterations_ = 0;
};

}  // namespace eddyline
