/// The end of a projection, in the cells and on the faces.
#pragma once

#include "discretization/operators/operators.hpp"
#include "discretization/operators/pressure_term.hpp"
#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline {

/// p += q / dt, which is left in the place of q.
template <class T>
struct UpdatePressure {
  static constexpr std::string_view name = "update_pressure";
  static constexpr Family family = Family::axpy;
  static constexpr int lanes = register_lanes<T>;
  T inverse_dt;
  View<T> p;
  View<T> q;

  static Cost cost_per_row() { return {.bytes = 4 * sizeof(T), .flops = 2}; }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    const auto change = inverse_dt * q[row];
    p.store(row, p[row] + change);
    q.store(row, change);
  }
};

/// The cells' part of a `Correction`, as a use of Gc. That is of the pressure's change if Gc p is carried along, and
/// otherwise of all that is to be subtracted, over dt. A cut cell's energy has the mass of a whole one.
template <class T, int D>
struct CorrectCells {
  using Result = CorrectionTotals;
  Correction<T> c;

  int numbers() const {
    return D * (2 + (c.balanced.data != nullptr) + 2 * (c.grad_p.data != nullptr) + (c.grad_p_change.data != nullptr));
  }

  /// All loads come before the first store, which a GPU could not move them past.
  template <class Row, class Cell, class Sums>
  HOST_DEVICE void use(Row row, const Cell& cell, const Vec<Lanes<T, Row>, D>& gradient, Sums& totals) const {
    using Vectors = VectorView<T, D>;
    auto u = VectorView<const T, D>(c.v)[row] - c.dt * gradient;
    if (const VectorView<const T, D> balanced(c.balanced); balanced) u += c.theta * balanced[row];
    if (c.grad_p.data != nullptr) {
      const auto grad_p = Vectors(c.grad_p)[row];
      u -= c.theta * grad_p;
      Vectors(c.grad_p).store(row, grad_p + gradient);
      if (c.grad_p_change.data != nullptr) Vectors(c.grad_p_change).store(row, gradient);
    }
    Vectors(c.u).store(row, u);
    totals.add_product(0, T(0.5) * cell.volume(), dot(u, u));
    totals.raise(0, dot(u, u));
  }
};

/// A whole `Correction`, on a grid without skewness.
template <class Faces, class Order, class T = typename Faces::Value, int D = Faces::dimension>
struct Correct : CorrectCells<T, D> {
  static constexpr std::string_view name = "correct_cells";
  static constexpr Family family = Family::spmv;
  Faces faces;
  Order order;
  PressureTerm<T> pressure;  ///< Whose gradient `CorrectCells` takes.

  Cost cost_per_row() const {
    return faces.cost({.area = true, .gradient_coefficient = true, .arrays = 2}, (this->numbers() + 2) * sizeof(T),
                      2 * D + 9);
  }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    using Number = Lanes<T, Row>;
    const auto cell = faces.cell(row);
    const auto gradient = regular_gradient(order, cell, row, pressure);
    const Number own = pressure.change[row];
    auto fluxes = cell.writer(this->c.f);
    Number outflow = 0;
    cell.for_each_face(VISIT_FACE {
      const Number flux = face.of(this->c.predicted) -
                          (this->c.dt * face.gradient_coefficient()) * (pressure.change[face.neighbour()] - own);
      fluxes.set(face, flux);
      outflow += face.outward() * flux;
    });
    totals.add_product(1, cell.integral(outflow), cell.per_volume(outflow));
    this->use(row, cell, gradient, totals);
    fluxes.flush();
  }
};

}  // namespace eddyline
