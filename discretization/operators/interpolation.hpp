/// Gamma, the interpolation of cell velocities to face fluxes.
///
/// On an irregular mesh it reaches the neighbours' neighbours. It is applied in two factors, a gradient and then a sum
/// over the face's two cells, and Gc in their transposes: that moves a third of the bytes of the stored product.
#pragma once

#include "discretization/grids/faces.hpp"

namespace eddyline {

/// f = a S . ((u_P + u_N) / 2 + bias (u_P - u_N) + (grad u_P + grad u_N) skew / 2) + b f
template <class Faces, class T = typename Faces::Value, int D = Faces::dimension>
struct Interpolate {
  static constexpr std::string_view name = "interpolation";
  static constexpr Family family = Family::spmv;
  Faces faces;
  T a;
  VectorView<const T, D> u;
  TensorView<const T, D> gradient;  ///< On an irregular mesh.
  T b;
  View<T> f;

  Cost cost_per_row() const {
    const int tensor = faces.is_irregular() ? D * D : 0;
    return faces.cost({.area = true, .skewness = true, .arrays = b == 0 ? 1 : 2}, (D + tensor) * sizeof(T),
                      4 * D + 4 * tensor);
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    const auto own = u[row];
    const auto own_gradient = faces.is_irregular() ? gradient[row] : Tensor<Lanes<T, Row>, D>{};
    const auto cell = faces.cell(row);
    auto fluxes = cell.writer(f);
    cell.for_each_face(VISIT_FACE {
      const auto other = u[face.neighbour()];
      auto twice = own + other;
      if constexpr (Faces::is_structured) twice += (T(2) * face.bias()) * (own - other);
      if constexpr (!Faces::is_structured) {
        if (faces.is_irregular()) {
          twice += (T(2) * face.bias()) * (own - other);
          twice += dot(own_gradient + gradient[face.neighbour()], face.skew());
        }
      }
      fluxes.set(face, (T(0.5) * a) * dot(twice, face.area()) + b * (b == 0 ? Lanes<T, Row>(0) : face.of(f)));
    });
    fluxes.flush();
  }
};

}  // namespace eddyline
