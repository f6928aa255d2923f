/// Gamma, the interpolation of cell velocities to face fluxes.
///
/// On an irregular mesh it reaches the neighbours' neighbours. It is applied in two factors, a gradient and then a sum
/// over the face's two cells, and Gc in their transposes: that moves a third of the bytes of the stored product.
#pragma once

#include "discretization/operators/order.hpp"

namespace eddyline {

/// a S . ((u_P + u_N) / 2 + bias (u_P - u_N) + (grad u_P + grad u_N) skew / 2) + b f + c force
template <class Faces, class Order, class T = typename Faces::Value, int D = Faces::dimension>
struct InterpolatedFlux {
  Order order;
  T a;
  VectorView<const T, D> u;
  TensorView<const T, D> gradient;  ///< On an irregular mesh.
  T b;
  View<const T> f;
  T c = 0;
  View<const T> force;  ///< May be left out.

  FaceReads reads() const { return {.area = true, .skewness = true, .arrays = (b != 0) + !!force}; }
  static int numbers(const Faces& faces) { return faces.is_irregular() ? D + D * D : D; }

  template <class Number>
  struct InCell {
    Vec<Number, D> u;
    Tensor<Number, D> gradient;
  };

  template <class Row>
  HOST_DEVICE InCell<Lanes<T, Row>> at(const Faces& faces, Row row) const {
    return {u[row], faces.is_irregular() ? gradient[row] : Tensor<Lanes<T, Row>, D>{}};
  }

  template <class Number, class Face>
  HOST_DEVICE Number on(const InCell<Number>& own, const Face& face) const {
    const auto other = u[face.neighbour()];
    auto twice = own.u + other;
    order.widen(
        face, VISIT_WIDE_FACE { twice += added_sum(wide, u, own.u, other); });
    if constexpr (Faces::is_structured) {
      if (face.cell.faces.is_graded()) twice += (T(2) * face.bias()) * (own.u - other);
    } else if (face.faces.is_irregular()) {
      twice += (T(2) * face.bias()) * (own.u - other);
      twice += dot(own.gradient + gradient[face.neighbour()], face.skew());
    }
    return (T(0.5) * a) * dot(twice, face.area()) + b * (b == 0 ? Number(0) : face.of(f)) +
           c * (force ? face.of(force) : Number(0));
  }
};

/// Stores such a flux, which may be in the place of its f.
template <class Faces, class Order, class T = typename Faces::Value>
struct Interpolate {
  static constexpr std::string_view name = "interpolation";
  static constexpr Family family = Family::spmv;
  Faces faces;
  InterpolatedFlux<Faces, Order> flux;
  View<T> f;

  Cost cost_per_row() const {
    FaceReads reads = flux.reads();
    ++reads.arrays;
    return faces.cost(reads, flux.numbers(faces) * sizeof(T), 4 * flux.numbers(faces));
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    const auto own = flux.at(faces, row);
    const auto cell = faces.cell(row);
    auto fluxes = cell.writer(f);
    cell.for_each_face(VISIT_FACE { fluxes.set(face, flux.on(own, face)); });
    fluxes.flush();
  }
};

}  // namespace eddyline
