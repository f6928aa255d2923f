/// The kernels of a step of the classical Runge-Kutta method. They read what stays fixed through it from one field, and
/// keep no sum of rates, since that follows from the stages' velocities.
#pragma once

#include "discretization/operators/convection_diffusion.hpp"
#include "discretization/operators/filter.hpp"
#include "discretization/operators/pressure_term.hpp"

namespace eddyline {

/// held = frozen + filter + b - Gc (pressure)
template <class Faces, class Order, class T = typename Faces::Value, int D = Faces::dimension>
struct HoldTerms {
  static constexpr std::string_view name = "held_terms";
  static constexpr Family family = Family::spmv;
  using Frozen = VectorView<const typename Faces::Frozen, D>;
  Faces faces;
  Order order;
  PressureTerm<T> pressure;
  VectorView<const T, D> balanced;  ///< b. May be left out.
  Frozen frozen;                    ///< Likewise.
  Frozen filtered;                  ///< Likewise.
  View<const T> f;
  VectorView<T, D> held;  ///< May be `frozen`.

  Cost cost_per_row() const {
    const double bytes = (pressure_term_numbers<Faces> + D * (1 + !!balanced)) * sizeof(T) +
                         D * (!!frozen + !!filtered) * sizeof(typename Faces::Frozen);
    return faces.cost({.area = Faces::is_structured, .arrays = !!filtered}, bytes, 3 * D + 8);
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    const auto kept = frozen ? as<T>(frozen[row]) : Vec<Lanes<T, Row>, D>{};
    const auto cell = faces.cell(row);
    auto sum = kept - gradient_of(pressure, order, cell, row);
    if (filtered) sum += filter_rate(cell, row, filtered, f);
    if (balanced) sum += balanced[row];
    held.store(row, sum);
  }
};

template <class Faces, class Diffusivity, StagePlace Place, class Order, class T = typename Faces::Value,
          int D = Faces::dimension>
struct TakeStage {
  static constexpr std::string_view name = "momentum";
  static constexpr Family family = Family::spmv;
  static constexpr StageFlux flux_kind = Place == StagePlace::first ? StageFlux::leading : StageFlux::following;
  using Vectors = VectorView<const T, D>;
  Faces faces;
  Order order;
  Diffusivity diffusivity;
  Vectors held;
  RungeKuttaStage<T> stage;

  Cost cost_per_row() const {
    int numbers = D * ((Place == StagePlace::first ? 3 : 4) + (stage.force.field.data != nullptr));
    if (Place == StagePlace::last) numbers += D * (2 + (stage.balanced.data != nullptr)) + pressure_term_numbers<Faces>;
    FaceReads reads = diffusivity.reads();
    reads.area = true;
    reads.arrays += Place == StagePlace::first ? 2 : 1;
    return faces.cost(reads, numbers * sizeof(T) + diffusivity.bytes(), 6 * D + 8);
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    const Vectors u(stage.u);
    const auto own = u[row];
    const auto start = Place == StagePlace::first ? own : Vectors(stage.start)[row];
    auto rate = held[row];
    Vec<Lanes<T, Row>, D> change{};
    if constexpr (Place == StagePlace::last) {
      // Differences keep a uniform flow free of rounding.
      change = T(1.0 / 3) *
               ((Vectors(stage.second)[row] - start) + T(2) * (Vectors(stage.third)[row] - start) + (own - start));
    }
    const auto cell = faces.cell(row);
    auto excess = cell.writer(stage.excess);
    const View<const T> flux = Place == StagePlace::first ? stage.flux : stage.excess;
    rate += transport_rate<flux_kind>(order, cell, row, u, diffusivity, flux, stage.divergence, excess);
    rate += force_in(cell, row, stage.force);
    if constexpr (Place == StagePlace::last) {
      change += gradient_of(stage.pressure, order, cell, row);
      if (const Vectors balanced(stage.balanced); balanced) change -= stage.theta * balanced[row];
    }
    VectorView<T, D>(stage.next).store(row, start + (change + stage.span * rate));
    if constexpr (Place == StagePlace::first) excess.flush();
  }
};

}  // namespace eddyline
