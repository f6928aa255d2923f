/// The parts of a diffusive flux that the difference between two cells does not measure. They are deferred corrections:
/// evaluated once a step, from the cells' gradients.
#pragma once

#include "discretization/operators/diffusivity.hpp"

namespace eddyline {

/// Of two cells that hold their eddy viscosities.
struct ArithmeticMean {
  template <class Number>
  HOST_DEVICE static Number of(const Number& own, const Number& other) {
    return 0.5F * (own + other);
  }
};

/// conductance = nu a, on the slots of a mesh. With a model, `DeferredStress` renews it.
template <class T>
struct MolecularConductance {
  static constexpr std::string_view name = "molecular_conductance";
  static constexpr Family family = Family::axpy;
  Real viscosity;
  View<const T> a;
  View<T> conductance;

  static Cost cost_per_row() { return {.bytes = 2 * sizeof(T), .flops = 1}; }

  HOST_DEVICE void operator()(Index slot) const { conductance.store(slot, static_cast<T>(viscosity * a[slot])); }
};

/// The transposed stress and the non-orthogonal correction. With nu_t and g = grad u as means of a face's two cells:
///
///     source = sum [nu_t g^T S + (nu + nu_t) g (S - a d)] / V,   conductance = (nu + nu_t) a
///
/// On an irregular grid nu_t g is the mean of the cells' products, on a mesh each with its limiter. A cell's share of
/// the conductance then outweighs its explicit terms, however much nu_t varies.
template <class Faces, class Mean = ArithmeticMean, class T = typename Faces::Frozen, int D = Faces::dimension>
struct DeferredStress {
  static constexpr std::string_view name = "viscous_terms";
  static constexpr Family family = Family::spmv;
  Faces faces;
  T molecular;
  TensorView<const float, D> gradient;
  View<const float> eddy;  ///< As `Mean` takes it. A mesh without a model leaves it out, and its conductance stays.
  VectorView<T, D> source;
  View<typename Faces::Value> conductance;  ///< Of a mesh.

  Cost cost_per_row() const {
    const bool stores = !Faces::is_structured && eddy;
    return faces.cost({.area = !!eddy, .viscous_coefficient = stores, .non_orthogonality = true, .arrays = stores},
                      (D * D + !!eddy) * sizeof(float) + D * sizeof(T), Faces::is_structured ? 3 * D + 3 : 5 * D * D);
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    source.store(row, rate(faces.cell(row), row));
  }

  template <class Cell, class Row>
  HOST_DEVICE Vec<Lanes<T, Row>, D> rate(const Cell& cell, Row row) const {
    using Number = Lanes<T, Row>;
    const bool has_eddy = Faces::is_structured || eddy;
    const auto own_gradient = gradient[row];
    const auto own_eddy = has_eddy ? eddy[row] : Lanes<float, Row>(0);
    Vec<Number, D> sum{};
    cell.for_each_face(VISIT_FACE {
      const auto twice_g = as<T>(own_gradient + gradient[face.neighbour()]);
      const Number nu_t = has_eddy ? as<T>(Mean::of(own_eddy, eddy[face.neighbour()])) : Number(0);
      const auto S = as<T>(face.outward() * face.area());
      if (has_eddy && !faces.is_irregular()) sum += nu_t * dot(transpose(twice_g), S);
      if constexpr (!Faces::is_structured) {
        if (has_eddy) cell.writer(conductance).set(face, (molecular + nu_t) * face.viscous_coefficient());
        if (!faces.is_irregular()) return;
        sum += molecular * dot(twice_g, face.non_orthogonal());
        if (!has_eddy) return;
        const auto other = face.neighbour();
        const auto stress = as<T>(faces.stress_limiters[row] * own_eddy) * as<T>(own_gradient) +
                            as<T>(faces.stress_limiters[other] * eddy[other]) * as<T>(gradient[other]);
        // A boundary's face has no eddy viscosity.
        sum +=
            if_positive(nu_t, Number(1), Number(0)) * (dot(transpose(stress), S) + dot(stress, face.non_orthogonal()));
      } else if (cell.faces.is_graded()) {
        const Number spread = as<T>(face.is_inner()) * (as<T>(own_eddy) - nu_t);
        sum += spread * dot(transpose(as<T>(own_gradient - gradient[face.neighbour()])), S);
      }
    });
    return T(0.5) * cell.per_volume(sum);
  }
};

/// The non-orthogonal correction of a scalar: corrected = source + sum diffusivity grad x . (S - a d) / V
template <class Faces, class T = typename Faces::Value, int D = Faces::dimension>
struct DeferredScalarFlux {
  static constexpr std::string_view name = "scalar_correction";
  static constexpr Family family = Family::spmv;
  Faces faces;
  EddyDiffusivity<T> diffusivity;
  VectorView<const T, D> gradient;
  View<const T> source;  ///< May be left out.
  View<T> corrected;

  Cost cost_per_row() const {
    return faces.cost({.non_orthogonality = true}, (D + (source ? 2 : 1)) * sizeof(T) + diffusivity.bytes(), 3 * D + 5);
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    const auto own = gradient[row];
    const auto own_diffusivity = diffusivity.at(row);
    const auto cell = faces.cell(row);
    Lanes<T, Row> sum = 0;
    cell.for_each_face(VISIT_FACE {
      sum += diffusivity.on(own_diffusivity, face) * dot(own + gradient[face.neighbour()], face.non_orthogonal());
    });
    sum = T(0.5) * cell.per_volume(sum);
    corrected.store(row, source ? sum + source[row] : sum);
  }
};

}  // namespace eddyline
