/// Convection and diffusion of momentum. Central differences with equal weights do no work on any grid (Verstappen and
/// Veldman, J. Comput. Phys. 187, 2003). Nor do those of fourth order, which are in the split form of Morinishi and
/// others (J. Comput. Phys. 143, 1998).
#pragma once

#include "discretization/operators/order.hpp"
#include "discretization/operators/stage.hpp"

namespace eddyline {

/// The flux that carries a stage.
enum class StageFlux {
  none,      ///< There is only diffusion.
  given,     ///< The stored one.
  leading,   ///< Likewise. What it has beyond the mean of its two cells' velocities is kept as an excess.
  following  ///< That mean, of the stage's own velocities, plus the stored excess.
};

/// sum [k (u_N - u_P) - f (u_P + u_N) / 2] / V, and the divergence term.
template <StageFlux Flux, class Order, class Cell, class Row, class T, int D, class Diffusivity, class Writer>
HOST_DEVICE auto transport_rate(const Order& order, const Cell& cell, Row row, const VectorView<const T, D>& u,
                                const Diffusivity& diffusivity, View<const T> flux, const DivergenceTerm<T>& divergence,
                                Writer& excess) {
  using Number = Lanes<T, Row>;
  const auto own = u[row];
  const auto own_diffusivity = diffusivity.at(row);
  Vec<Number, D> sum{};
  Vec<Number, D> around{};
  Number throughflow = least_divisor<T>;
  Number outflow = 0;
  cell.for_each_link(VISIT_FACE {
    const auto other = u[face.neighbour()];
    Number f = Flux == StageFlux::none ? Number(0) : face.of(flux);
    auto twice = own + other;
    if constexpr (!std::is_same_v<Order, SecondOrder>) {
      order.widen(
          face, VISIT_WIDE_FACE {
            const int axis = wide.axis;
            const auto carried = own[axis] * (u[wide.behind] - own) + other[axis] * (u[wide.beyond] - other);
            sum += (face.outward() * wide.weight) * carried +
                   (square(face.outward()) * diffusivity.molecular) * added_difference(wide, u, own, other);
            twice += added_sum(wide, u, own, other);
          });
    }
    if constexpr (Flux == StageFlux::following) f += T(0.5) * dot(twice, face.area());
    if constexpr (Flux == StageFlux::leading) excess.set(face, f - T(0.5) * dot(twice, face.area()));
    const Number k = diffusivity.conductance(own_diffusivity, face, face.outward() * f);
    sum += (Flux == StageFlux::none ? k : k - (T(0.5) * face.outward()) * f) * (other - own);
    if constexpr (Flux == StageFlux::following) {
      const Number flow = fabs(face.outward() * f);
      around += flow * (other - own);
      throughflow += flow;
    }
    outflow += face.outward() * f;
  });
  if constexpr (Flux != StageFlux::none) sum += ((divergence.kappa - 1) * outflow) * own;
  if constexpr (Flux == StageFlux::following) sum += (divergence.gamma * outflow / throughflow) * around;
  return cell.per_volume(sum);
}

/// Without a branch around the loads.
template <int D, class Stored, class Row>
HOST_DEVICE Vec<Lanes<Stored, Row>, D> load_or_zero(FieldView<const Stored> field, Row row) {
  Vec<Lanes<Stored, Row>, D> x;
  UNROLL for (int i = 0; i < D; ++i) x[i] = field.data != nullptr ? field.component(i)[row] : Lanes<Stored, Row>(0);
  return x;
}

template <class Cell, class Row, class T>
HOST_DEVICE auto force_in(const Cell& cell, Row row, const StageForce<T>& force) {
  constexpr int D = std::decay_t<decltype(cell.faces)>::dimension;
  auto sum = load_or_zero<D>(force.field, row);
  const auto shares = cell.force_shares();
  UNROLL for (int i = 0; i < D; ++i) sum[i] = shares[i] * (sum[i] + force.uniform[i]);
  return sum;
}

/// A `Stage`, with R = `transport_rate` + frozen + force.
template <class Faces, class Diffusivity, StageFlux Flux, class Order = SecondOrder, class T = typename Faces::Value,
          int D = Faces::dimension>
struct ConvectionDiffusion {
  static constexpr std::string_view name = Flux == StageFlux::none ? "diffusion" : "momentum";
  static constexpr Family family = Family::spmv;
  Faces faces;
  Order order;
  Diffusivity diffusivity;
  FieldView<const typename Faces::Frozen> frozen;  ///< The terms that stay fixed through a step. May be left out.
  Stage<T> stage;

  Cost cost_per_row() const {
    int vectors = stage.terms[0].x.data == stage.u.data ? 1 : 2;
    for (const FieldTerm<T>& term : stage.terms.component) vectors += term.x.data != nullptr;
    vectors += (stage.force.field.data != nullptr) + (stage.rate.data != nullptr);
    FaceReads reads = diffusivity.reads();
    reads.arrays += Flux == StageFlux::none ? 0 : 1;
    const double bytes =
        D * (vectors * sizeof(T) + (frozen.data != nullptr ? sizeof(typename Faces::Frozen) : 0)) + diffusivity.bytes();
    return faces.cost(reads, bytes, 6 * D + 8);
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    const auto cell = faces.cell(row);
    // An unrolled loop has the registers for these loads to be in flight beside its own.
    Known<Lanes<T, Row>> known{};
    if constexpr (Faces::is_structured) known = known_at(row, cell);
    auto no_excess = cell.writer({});
    const auto transport = transport_rate<Flux>(order, cell, row, VectorView<const T, D>(stage.u), diffusivity,
                                                stage.flux, stage.divergence, no_excess);
    if constexpr (!Faces::is_structured) known = known_at(row, cell);
    const auto rate = diffusivity.per_mass(row, transport + known.rate);
    if (const VectorView<T, D> kept(stage.rate); kept) kept.store(row, rate);
    VectorView<T, D>(stage.next).store(row, known.next + T(stage.rate_weight) * rate);
  }

  /// The parts of R and of the update that do not depend on the neighbours.
  template <class Number>
  struct Known {
    Vec<Number, D> rate;
    Vec<Number, D> next;
  };

  template <class Row, class Cell>
  HOST_DEVICE Known<Lanes<T, Row>> known_at(Row row, const Cell& cell) const {
    Vec<Vec<Lanes<T, Row>, D>, 4> terms;
    UNROLL for (int k = 0; k < 4; ++k) terms[k] = load_or_zero<D>(stage.terms[k].x, row);
    Known<Lanes<T, Row>> known{as<T>(load_or_zero<D>(frozen, row)), {}};
    if constexpr (Flux != StageFlux::none) known.rate += force_in(cell, row, stage.force);
    UNROLL for (int k = 0; k < 4; ++k) known.next += T(stage.terms[k].a) * terms[k];
    return known;
  }
};

}  // namespace eddyline
