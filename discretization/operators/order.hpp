/// The order of accuracy of the differences at a face. A kernel of fourth order adds to those of second order what the
/// next cell on either side gives. With the cells b, P, N and y in line:
///
///     value = (P + N) / 2 + (P + N - b - y) / 12,   difference = N - P + (3 (N - P) - (y - b)) / 12
///
/// The difference of such values between a cell's two faces is its first or second derivative to fourth order.
#pragma once

#include "core/type_list.hpp"
#include "discretization/grids/blocks/wide_faces.hpp"
#include "discretization/grids/faces.hpp"

/// The head of a lambda for `widen`.
#define VISIT_WIDE_FACE [&](const auto& wide) __attribute__((always_inline))

namespace eddyline {

struct SecondOrder {
  template <class Face, class Visit>
  HOST_DEVICE static void widen(const Face& /*face*/, const Visit& /*visit*/) {}
};

/// Calls `use` with the order that a grid was made for.
template <class Grid, class Use>
auto with_order(const Grid& grid, const Use& use) {
  if constexpr (requires { grid.fourth_order(); }) {
    if (grid.order() == 4) return use(grid.fourth_order());
  }
  return use(SecondOrder{});
}

/// The kernels `Of<Order>` for each order that such faces can have.
template <class Faces, template <class> class Of>
using ForEachOrder =
    TypeList<Of<SecondOrder>, std::conditional_t<Faces::is_structured, Of<blocks::FourthOrder>, TypeList<>>>;

/// What the order adds to twice the value on a face of a field `x`, which has `own` and `other` in its two cells.
template <class Wide, class X, class Value>
HOST_DEVICE Value added_sum(const Wide& wide, const X& x, const Value& own, const Value& other) {
  return (wide.weight + wide.weight) * ((own - x[wide.behind]) - (x[wide.beyond] - other));
}

/// Likewise to the difference other - own.
template <class Wide, class X, class Value>
HOST_DEVICE Value added_difference(const Wide& wide, const X& x, const Value& own, const Value& other) {
  return wide.weight * (3.0F * (other - own) - (x[wide.beyond] - x[wide.behind]));
}

}  // namespace eddyline
