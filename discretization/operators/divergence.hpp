/// M, the sum of a cell's outward fluxes, fused with what makes them and with G, the compact gradient on the faces.
#pragma once

#include "discretization/operators/order.hpp"
#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline {

/// It takes the place of an `InterpolatedFlux`.
template <class T>
struct StoredFlux {
  View<const T> f;

  static FaceReads reads() { return {.arrays = 1}; }
  static int numbers(const auto& /*faces*/) { return 0; }

  template <class Faces, class Row>
  HOST_DEVICE static int at(const Faces& /*faces*/, Row /*row*/) {
    return 0;
  }

  template <class Face>
  HOST_DEVICE auto on(int /*own*/, const Face& face) const {
    return face.of(f);
  }
};

/// result = flux - a G p, and net = factor M result. It sums the members of `FluxBalance`.
template <class Faces, class Flux, class Order = SecondOrder, class T = typename Faces::Value>
struct Divergence {
  static constexpr std::string_view name = std::is_same_v<Flux, StoredFlux<T>> ? "face_gradient" : "predict_fluxes";
  static constexpr Family family = Family::spmv;
  using Result = Totals<2>;
  Faces faces;
  Order order;
  NormWeights weights;
  Flux flux;
  T factor;
  View<T> net;  ///< May be left out.
  T a = 0;
  View<const T> p;  ///< Likewise.
  View<T> result;   ///< Likewise.

  Cost cost_per_row() const {
    FaceReads reads = flux.reads();
    reads.gradient_coefficient = !!p;
    reads.arrays += !!result;
    const int numbers = flux.numbers(faces);
    return faces.cost(reads, (numbers + !!p + !!net) * sizeof(T) + weights.bytes(), 7 + 4 * numbers);
  }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    using Number = Lanes<T, Row>;
    const bool has_gradient = !std::is_same_v<Flux, StoredFlux<T>> || p;
    const Number own = has_gradient ? p[row] : Number(0);
    const auto in_cell = flux.at(faces, row);
    const auto weight = weights.w ? weights.w[row] : Lanes<float, Row>(1);
    const auto cell = faces.cell(row);
    auto fluxes = cell.writer(result);
    Number sum = 0;
    Number gross = 0;
    cell.for_each_face(VISIT_FACE {
      Number value = flux.on(in_cell, face);
      const Number other = has_gradient ? p[face.neighbour()] : Number(0);
      Number difference = other - own;
      order.widen(
          face, VISIT_WIDE_FACE { difference += added_difference(wide, p, own, other); });
      if (has_gradient) value -= (a * face.gradient_coefficient()) * difference;
      fluxes.set(face, value);
      sum += face.outward() * value;
      gross += fabs(face.outward()) * fabs(value);
    });
    totals.add_product(0, cell.integral(sum), cell.per_volume(sum));
    const Number throughflow = as<T>(weight) * cell.integral(T(0.5) * gross);
    totals.add_product(1, throughflow, throughflow);
    if (net) net.store(row, factor * cell.integral(sum));
    fluxes.flush();
  }
};

}  // namespace eddyline
