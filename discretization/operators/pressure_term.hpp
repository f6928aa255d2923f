/// Gc of the pressure and of its last change, as a part of another kernel. On blocks that costs fewer bytes than a
/// stored gradient.
#pragma once

#include "discretization/operators/order.hpp"
#include "discretization/operators/stage.hpp"

namespace eddyline {

/// A face's part of V Gc without the corrections of an irregular mesh.
template <class Face, class Number>
HOST_DEVICE auto plain_gradient_term(const Face& face, const Number& jump) {
  if constexpr (requires { face.slot; }) {
    return (0.5F * jump) * face.area();
  } else {
    return jump * face.gradient_weight();  // That is (1/2 + bias) S / V.
  }
}

/// Gc x, on a grid without skewness.
template <class Order, class Cell, class Row, class X>
HOST_DEVICE auto regular_gradient(const Order& order, const Cell& cell, Row row, const X& x) {
  using Number = typename Cell::Number;
  const Number own = x[row];
  Vec<Number, std::decay_t<decltype(cell.faces)>::dimension> sum{};
  cell.for_each_face(VISIT_FACE {
    const Number other = x[face.neighbour()];
    Number jump = other - own;
    order.widen(
        face, VISIT_WIDE_FACE { jump += added_sum(wide, x, own, other); });
    sum += plain_gradient_term(face, jump);
  });
  return cell.per_volume(sum);
}

template <class Order, class Cell, class Row, class T>
HOST_DEVICE auto gradient_of(const PressureTerm<T>& term, const Order& order, const Cell& cell, Row row) {
  using Faces = std::decay_t<decltype(cell.faces)>;
  if constexpr (Faces::is_structured) {
    return regular_gradient(order, cell, row, term);
  } else {
    using Vectors = VectorView<const T, Faces::dimension>;
    return term.a * Vectors(term.grad_p)[row] + term.b * Vectors(term.grad_p_change)[row];
  }
}

/// What that reads of each cell.
template <class Faces>
constexpr int pressure_term_numbers = Faces::is_structured ? 2 : 2 * Faces::dimension;

}  // namespace eddyline
