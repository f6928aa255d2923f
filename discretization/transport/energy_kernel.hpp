#pragma once

#include "discretization/operators/diffusivity.hpp"
#include "discretization/operators/order.hpp"
#include "discretization/operators/upwinding.hpp"
#include "discretization/transport/momentum.hpp"

namespace eddyline {

/// The members of `EnergyRates` in turn. A face's dissipation is its conductance times |u_N - u_P|^2, half to each
/// cell. All the work of the frozen terms that is not the molecular viscosity's counts as the subgrid model's.
template <class Faces, class Order, class T = typename Faces::Value, int D = Faces::dimension>
struct SumEnergyRates {
  static constexpr std::string_view name = "energy_budget";
  static constexpr Family family = Family::spmv;
  using Result = Totals<4>;
  using Frozen = VectorView<const typename Faces::Frozen, D>;
  Faces faces;
  Order order;
  EnergyFields<T> fields;
  T viscosity;
  EddyDiffusivity<T> eddy;
  Frozen frozen;     ///< May be left out.
  Frozen molecular;  ///< Its part of those, likewise.

  Cost cost_per_row() const {
    const int vectors = 4 + (fields.force.field.data != nullptr) + (fields.balanced_force.data != nullptr);
    const double stored = D * (!!frozen + !!molecular) * sizeof(typename Faces::Frozen) + eddy.bytes();
    return faces.cost({.viscous_coefficient = true}, vectors * D * sizeof(T) + stored, 3 * D + 5);
  }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    using Number = Lanes<T, Row>;
    using Vectors = VectorView<const T, D>;
    const Vectors u(fields.u);
    const auto own = u[row];
    const auto middle = own + fields.earlier_share * (Vectors(fields.earlier)[row] - own);
    const Number own_eddy = eddy.at(row);
    const auto cell = faces.cell(row);
    Number squares = 0;
    Number subgrid = 0;
    Number upwinding = 0;
    const UpwindBlend<T> blend{1, fields.upwind};
    cell.for_each_link(VISIT_FACE {
      const auto change = u[face.neighbour()] - own;
      const Number term = T(0.5) * face.viscous_coefficient() * dot(change, change);
      squares += term;
      order.widen(
          face, VISIT_WIDE_FACE {
            squares += (T(0.5) * square(face.outward())) * dot(change, added_difference(wide, u, own, own + change));
          });
      subgrid += eddy.on(own_eddy, face) * term;
      if (blend.sensor)
        upwinding +=
            blend.conductance(blend.sensor[row], face, face.outward() * face.of(fields.f)) * dot(change, change);
    });
    const Number work = frozen ? dot(own, as<T>(frozen[row])) : Number(0);
    const Number molecular_work = molecular ? dot(own, as<T>(molecular[row])) : Number(0);
    auto push = fields.force.field.data != nullptr ? Vectors(fields.force.field)[row] : Vec<Number, D>{};
    const auto shares = cell.force_shares();
    UNROLL for (int i = 0; i < D; ++i) push[i] = shares[i] * (push[i] + T(fields.force.uniform[i]));
    if (fields.balanced_force.data != nullptr) push += Vectors(fields.balanced_force)[row];
    if (fields.drag) push -= fields.drag[row] * own;

    totals.add(0, as<Real>(viscosity * cell.integral(squares) - cell.volume() * molecular_work));
    totals.add(1, as<Real>(cell.integral(subgrid) - cell.volume() * (work - molecular_work)));
    totals.add(2,
               as<Real>(cell.volume() * dot(middle, Vectors(fields.grad_p)[row]) + T(0.5) * cell.integral(upwinding)));
    totals.add(3, as<Real>(cell.volume() * dot(middle, push)));
    VectorView<T, D>(fields.earlier).store(row, own);
  }
};

}  // namespace eddyline
