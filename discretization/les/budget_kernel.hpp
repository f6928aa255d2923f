/// The energy budget, on `Faces`.
#pragma once

#include "discretization/les/faces.hpp"

namespace eddyline {

/// The members of `EnergyRates` in turn. A face's dissipation is its conductance times |u_N - u_P|^2, half to each
/// cell.
template <class Faces, int D = Faces::dimension, class T = typename Faces::Stored>
struct SumEnergyRates {
  static constexpr std::string_view name = "energy_budget";
  static constexpr Family family = Family::spmv;
  using Result = Totals<4>;
  Faces faces;
  EnergyFields fields;
  Real viscosity;
  View<const T> eddy;                // These may be left out:
  VectorView<const T, D> source;     ///< Of the stress,
  VectorView<const T, D> molecular;  ///< and the part of that which is not the model's.
  VectorView<const Real, D> force;
  Vec3 uniform_force;

  Cost cost_per_row() const {
    const double vectors = 4 + (force ? 1 : 0) + (fields.buoyancy.data != nullptr ? 1 : 0);
    const double stored = (eddy ? 1 : 0) + (source ? D : 0) + (molecular ? D : 0);
    return faces.cost(false, vectors * D * sizeof(Real) + stored * sizeof(T), 3 * D + 5);
  }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    using Number = Lanes<Real, Row>;
    using Vectors = VectorView<const Real, D>;
    const Vectors u(fields.u);
    const auto own = u[row];
    const auto middle = own + fields.earlier_share * (Vectors(fields.earlier)[row] - own);
    const Number own_eddy = eddy ? as<Real>(eddy[row]) : Number(0);
    Number squares = 0;
    Number subgrid = source ? -dot(own, as<Real>(source[row])) : Number(0);
    faces.for_each(
        row, {}, VISIT_FACE {
          const auto change = u[other] - own;
          const Number term = 0.5 * a * dot(change, change);
          squares += term;
          if (eddy) subgrid += 0.5 * (own_eddy + as<Real>(eddy[other])) * term;
        });
    const Number correction = molecular ? -dot(own, as<Real>(molecular[row])) : Number(0);

    auto push = force ? force[row] : Vec<Number, D>{};
    const auto shares = faces.force_shares(row);
    UNROLL for (int i = 0; i < D; ++i) push[i] = shares[i] * (push[i] + uniform_force[i]);
    if (fields.buoyancy.data != nullptr) push += Vectors(fields.buoyancy)[row];

    const Number volume = faces.volume(row);
    totals.add(0, volume * (viscosity * squares + correction));
    totals.add(1, volume * (subgrid - correction));
    totals.add(2, volume * dot(middle, Vectors(fields.grad_p)[row]));
    totals.add(3, volume * dot(middle, push));
    VectorView<Real, D>(fields.earlier).store(row, own);
  }
};

}  // namespace eddyline
