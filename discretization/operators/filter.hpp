/// A fourth difference along the flow, which takes out the two-cell waves that central differences do not see. Resolved
/// vorticity turns it off, so it leaves turbulence to the subgrid model.
#pragma once

#include "discretization/grids/faces.hpp"

namespace eddyline {

/// With the second difference along the flow, L = 2 sum |f| (u_N - u_P) / sum |f|, and the vorticity w, smoothed
/// along the flow by a quarter of its own second difference so that it has no part of such a wave:
///
///     filtered = strength max(0, 1 - (8 width |w| / |L|)^2)^3 L / 16
///
/// A wave that meets an inflow makes vorticity of its own size, so the factor 8 falls to 1 where width |w| is under 1%
/// of the speed. On an irregular grid a linear field has an L of its own, and twice that counts as resolved too.
template <class Faces, class T = typename Faces::Value, int D = Faces::dimension>
struct FindTwoCellWaves {
  T strength;
  T fastest;  ///< The largest rate of decay.
  VectorView<const T, D> u;
  TensorView<const float, D> gradient;
  View<const T> f;
  VectorView<typename Faces::Frozen, D> filtered;

  Cost cost_per_row(const Faces& faces) const {
    const int read = faces.is_irregular() || faces.is_graded() ? D * D : D * D - D;
    return faces.cost({.arrays = 1}, D * (sizeof(T) + sizeof(typename Faces::Frozen)) + read * sizeof(float),
                      6 * D + 2);
  }

  template <class At>
  HOST_DEVICE auto vorticity(const At& at) const {
    Vec<Lanes<float, At>, D == 3 ? 3 : 1> w;
    UNROLL for (int i = 0; i < (D == 3 ? 3 : 1); ++i) w[i] =
        gradient.row(i).component((i + 1) % D)[at] - gradient.row((i + 1) % D).component(i)[at];
    return as<T>(w);
  }

  /// Stores `filtered`, and returns the rate at which `filter_rate` then takes energy.
  template <class Cell, class Row>
  HOST_DEVICE Lanes<T, Row> find(const Cell& cell, Row row) const {
    using Number = Lanes<T, Row>;
    const auto own = u[row];
    const auto own_vorticity = vorticity(row);
    Vec<Number, D> net{};
    decltype(vorticity(row)) carried{};
    Number gross = least_divisor<T>;
    cell.for_each_face(VISIT_FACE {
      const Number flow = fabs(face.outward() * face.of(f));
      net += flow * (u[face.neighbour()] - own);
      carried += flow * (vorticity(face.neighbour()) - own_vorticity);
      gross += flow;
    });
    const auto L = (T(2) / gross) * net;
    const auto w = own_vorticity + (T(0.5) / gross) * carried;
    const Number swirl = square(cell.width()) * dot(w, w);
    Number resolved = fmax(swirl, T(64) * (swirl - T(1e-4) * dot(own, own)));
    if constexpr (!Faces::is_structured) {
      if (cell.faces.is_irregular()) {
        const auto g = as<T>(gradient[row]);
        resolved += square(T(2) * as<T>(cell.faces.lopsidedness[row])) * contract(g, g);
      }
    } else if (cell.faces.is_graded()) {
      resolved += square(T(2) * cell.lopsidedness()) * as<T>(contract(gradient[row], gradient[row]));
    }
    const Number share = fmax(Number(0), T(1) - resolved / (dot(L, L) + least_divisor<T>));
    const Number limited = fmin(Number(strength), fastest / fmax(Number(fastest), T(0.5) * cell.per_volume(gross)));
    const auto value = (T(1.0 / 16) * limited * share * square(share)) * L;
    filtered.store(row, as<typename Faces::Frozen>(value));
    return cell.integral(dot(value, net));
  }
};

/// -sum |f| (filtered_N - filtered_P) / V
template <class Cell, class Row, class Frozen, int D, class T>
HOST_DEVICE auto filter_rate(const Cell& cell, Row row, const VectorView<const Frozen, D>& filtered, View<const T> f) {
  const auto own = filtered[row];
  Vec<Lanes<T, Row>, D> sum{};
  cell.for_each_face(
      VISIT_FACE { sum += fabs(face.outward() * face.of(f)) * as<T>(own - filtered[face.neighbour()]); });
  return cell.per_volume(sum);
}

/// frozen += `filter_rate`
template <class Faces, class T = typename Faces::Value, int D = Faces::dimension>
struct AddFilter {
  static constexpr std::string_view name = "filter";
  static constexpr Family family = Family::spmv;
  using Frozen = typename Faces::Frozen;

  Faces faces;
  VectorView<const Frozen, D> filtered;
  View<const T> f;
  bool keeps_frozen;
  VectorView<Frozen, D> frozen;

  Cost cost_per_row() const {
    return faces.cost({.arrays = 1}, (keeps_frozen ? 3 : 2) * D * sizeof(Frozen), 3 * D + 2);
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    const auto kept = keeps_frozen ? frozen[row] : Vec<Lanes<Frozen, Row>, D>{};
    frozen.store(row, kept + as<Frozen>(filter_rate(faces.cell(row), row, filtered, f)));
  }
};

}  // namespace eddyline
