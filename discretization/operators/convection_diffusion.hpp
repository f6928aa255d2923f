/// Convection and diffusion of momentum or of a scalar. Central differences with equal weights do no work on any grid
/// (Verstappen and Veldman, J. Comput. Phys. 187, 2003).
#pragma once

#include "discretization/grids/faces.hpp"
#include "discretization/operators/stage.hpp"

namespace eddyline {

/// A `Stage` of C components, with
///
///     R = (sum [k (u_N - u_P) - f (u_P + u_N) / 2] + kappa (M f) u_P) / V + frozen + force
template <class Faces, int C, class Diffusivity, StageFlux Flux, class T = typename Faces::Value>
struct ConvectionDiffusion {
  static constexpr std::string_view name = C == 1 ? "scalar" : Flux == StageFlux::none ? "diffusion" : "momentum";
  static constexpr Family family = Family::spmv;
  static constexpr bool needs_area = Flux == StageFlux::leading || Flux == StageFlux::following;
  static constexpr bool has_force = C > 1 && Flux != StageFlux::none;
  Faces faces;
  Diffusivity diffusivity;
  VectorView<const typename Faces::Frozen, C> frozen;  ///< The terms that stay fixed through a step. May be left out.
  Stage<T> stage;

  Cost cost_per_row() const {
    int vectors = stage.terms[0].x.data == stage.u.data ? 1 : 2;
    for (const FieldTerm<T>& term : stage.terms.component) vectors += term.x.data != nullptr;
    vectors +=
        (stage.force.field.data != nullptr) + (stage.kept_rates.x.data != nullptr) + (stage.rate_sum.data != nullptr);
    FaceReads reads = diffusivity.reads();
    reads.area = needs_area;
    reads.arrays += Flux == StageFlux::leading ? 2 : Flux == StageFlux::none ? 0 : 1;
    const double bytes =
        C * (vectors * sizeof(T) + (frozen ? sizeof(typename Faces::Frozen) : 0)) + diffusivity.bytes();
    return faces.cost(reads, bytes, 6 * C + 8);
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    using Number = Lanes<T, Row>;
    const VectorView<const T, C> u(stage.u);
    const auto own = u[row];
    const auto own_diffusivity = diffusivity.at(row);
    const auto cell = faces.cell(row);
    // An unrolled loop has the registers for these loads to be in flight beside its own.
    Known<Number> known{};
    if constexpr (Faces::is_structured) known = known_at(row, cell);

    auto excess = cell.writer(stage.excess);
    Vec<Number, C> sum{};
    Number outflow = 0;
    cell.for_each_link(VISIT_FACE {
      const auto other = u[face.neighbour()];
      Number f = Flux == StageFlux::none
                     ? Number(0)
                     : face.of(Flux == StageFlux::following ? View<const T>(stage.excess) : stage.flux);
      [[maybe_unused]] Number mean_flux = 0;
      if constexpr (needs_area) mean_flux = T(0.5) * dot(own + other, face.area());
      if constexpr (Flux == StageFlux::following) f += mean_flux;
      const Number k = diffusivity.conductance(own_diffusivity, face, face.outward() * f);
      if constexpr (Flux == StageFlux::leading) excess.set(face, f - mean_flux);
      sum += (Flux == StageFlux::none ? k : k - (T(0.5) * face.outward()) * f) * (other - own);
      outflow += face.outward() * f;
    });
    if constexpr (Flux != StageFlux::none) sum += (T(stage.kappa - 1) * outflow) * own;

    if constexpr (!Faces::is_structured) known = known_at(row, cell);
    const auto rate = diffusivity.per_mass(row, cell.per_volume(sum) + known.rate);
    const VectorView<T, C> rate_sum(stage.rate_sum);
    if (rate_sum) rate_sum.store(row, known.rate_sum + T(stage.added_rate) * rate);
    VectorView<T, C>(stage.next).store(row, known.next + T(stage.rate_weight) * rate);
    if constexpr (Flux == StageFlux::leading) excess.flush();
  }

  /// The parts of R and of the two updates that do not depend on the neighbours.
  template <class Number>
  struct Known {
    Vec<Number, C> rate;
    Vec<Number, C> next;
    Vec<Number, C> rate_sum;
  };

  template <class Row, class Cell>
  HOST_DEVICE Known<Lanes<T, Row>> known_at(Row row, const Cell& cell) const {
    Vec<Vec<Lanes<T, Row>, C>, 4> terms;
    UNROLL for (int k = 0; k < 4; ++k) terms[k] = load(stage.terms[k].x, row);
    const auto kept = load(stage.kept_rates.x, row);
    Known<Lanes<T, Row>> known{as<T>(load(FieldView<const typename Faces::Frozen>{frozen.data, frozen.stride}, row)),
                               {},
                               T(stage.kept_rates.a) * kept};
    if constexpr (has_force) {
      const auto force = load(stage.force.field, row);
      const auto shares = cell.force_shares();
      UNROLL for (int i = 0; i < C; ++i) known.rate[i] += shares[i] * (force[i] + T(stage.force.uniform[i]));
    }
    UNROLL for (int k = 0; k < 4; ++k) known.next += T(stage.terms[k].a) * terms[k];
    return known;
  }

  /// Without a branch around the loads.
  template <class Stored, class Row>
  HOST_DEVICE static Vec<Lanes<Stored, Row>, C> load(FieldView<const Stored> field, Row row) {
    Vec<Lanes<Stored, Row>, C> x;
    UNROLL for (int i = 0; i < C; ++i) x[i] = field.data != nullptr ? field.component(i)[row] : Lanes<Stored, Row>(0);
    return x;
  }
};

}  // namespace eddyline
