/// The bounded scheme of a scalar. A face takes as much of its flux by central differences as diffusion keeps monotone,
/// and the rest from the upwind cell's limited slope. Every flux is linear in what the cells store, so the two sides of
/// a coarse-fine face agree on it if its fine faces have the same flux.
#pragma once

#include "discretization/operators/diffusivity.hpp"
#include "discretization/operators/gradient.hpp"
#include "discretization/transport/scalar_stage.hpp"

namespace eddyline {

/// With the outward flux f, and its central part f_c = clamp(f, -2 k, 2 k).
template <class Number>
struct ScalarLink {
  Number k;
  Number upwind;    ///< f - f_c
  Number coupling;  ///< k - f_c / 2, which is never negative.
  Number flux;
};

/// What the kernels below share.
template <class Faces, class T = typename Faces::Value, int D = Faces::dimension>
struct ScalarFaces {
  Faces faces;
  EddyDiffusivity<T> diffusivity;
  ScalarCoefficients<T> given;

  /// For a kernel that moves `numbers` of each cell besides.
  Cost cost(FaceReads reads, double numbers, double flops_per_face) const {
    reads.viscous_coefficient = true;
    reads.arrays = 1;
    return faces.cost(reads, numbers * sizeof(T) + diffusivity.bytes(), flops_per_face + 9);
  }

  template <class Number, class Face>
  HOST_DEVICE ScalarLink<Number> link(const Number& own_eddy, const Face& face) const {
    const Number f = face.outward() * face.of(given.flux);
    const Number k = diffusivity.conductance(own_eddy, face, f);
    const Number central = fmin(fmax(f, T(-2) * k), T(2) * k);
    return {k, f - central, k - T(0.5) * central, f};
  }

  /// The share of the difference from a neighbour that leads to its value, which on a boundary is the face's.
  template <class Number>
  HOST_DEVICE static Number reach(const Number& mirror) {
    return T(1) - fmax(mirror, Number(0));
  }

  /// A slope is stored as the gradient times this. On blocks it then gives the change to a face on any level.
  template <class Cell>
  HOST_DEVICE static typename Cell::Number slope_unit(const Cell& cell) {
    if constexpr (Faces::is_structured) return cell.mean_width();
    return 1;
  }

  /// The change along a gradient to a face, from the cell (side = 1) or from its neighbour (side = -1).
  template <class Number, class Face>
  HOST_DEVICE Number change_to(const Face& face, const Vec<Number, D>& gradient, T side) const {
    const Number across = dot(gradient, face.offset());
    if constexpr (!Faces::is_structured) {
      if (faces.is_irregular()) return (T(0.5) * side - face.bias()) * across + dot(gradient, face.skew());
    } else if (faces.is_graded()) {
      return (T(0.5) * side + face.bias()) * across;
    }
    return (T(0.5) * side) * across;
  }
};

/// Sets the `rates` of the coefficients, and finds a `ScalarSurvey`.
template <class Faces, class T = typename Faces::Value>
struct SurveyScalar {
  static constexpr std::string_view name = "scalar_survey";
  static constexpr Family family = Family::spmv;
  using Result = ScalarSurvey;
  ScalarFaces<Faces> scalar;
  View<const T> x;
  T mean;

  Cost cost_per_row() const { return scalar.cost({}, 4, 14); }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    using Number = Lanes<T, Row>;
    const Number own = x[row];
    const Number own_eddy = scalar.diffusivity.at(row);
    const auto cell = scalar.faces.cell(row);
    Vec<Number, 2> rates{};
    Number conductance = 0;
    Number above = 0;
    Number below = 0;
    cell.for_each_link(VISIT_FACE {
      const auto link = scalar.link(own_eddy, face);
      const Number mirror = scalar.given.mirror[face.neighbour()];
      const Number reach = scalar.reach(mirror);
      const Number excess =
          if_positive(link.k + fabs(link.flux), (own - mean) + reach * (x[face.neighbour()] - own), Number(0));
      rates[0] += fmax(link.upwind, Number(0));
      rates[1] += link.coupling * (T(1) + mirror / reach) - link.upwind;
      conductance += link.k;
      above = fmax(above, excess);
      below = fmax(below, -excess);
    });
    rates[1] = fmax(rates[1], Number(0));
    rates = cell.per_volume(rates);
    const Number excess = if_positive(conductance, own - mean, Number(0));
    totals.raise(0, as<Real>(T(1 / scalar_courant) * rates[0] + rates[1]));
    totals.raise(1, as<Real>(rates[0]));
    totals.raise(2, as<Real>(fmax(above, excess)));
    totals.raise(3, as<Real>(fmax(below, -excess)));
    scalar.given.rates.store(row, rates);
  }
};

/// The explicit share of the gradient, limited so that the values on the faces (Barth and Jespersen, AIAA paper
/// 89-0366) and the cell's own after the stage stay within the range of its neighbours.
template <class Faces, class T = typename Faces::Value, int D = Faces::dimension>
struct LimitSlopes {
  static constexpr std::string_view name = "scalar_slopes";
  static constexpr Family family = Family::spmv;
  ScalarFaces<Faces> scalar;
  VectorView<const T, 1> x;
  VectorView<T, D> slopes;

  Cost cost_per_row() const {
    return scalar.cost({.gradient_weight = true, .offset = true, .skewness = true}, D + (scalar.given.theta ? 6 : 4),
                       6 * D + 14);
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    using Number = Lanes<T, Row>;
    const ScalarCoefficients<T>& given = scalar.given;
    const Number own = x[row][0];
    const Number own_eddy = scalar.diffusivity.at(row);
    const auto rates = given.rates[row];
    const auto theta = given.theta ? given.theta[row] : Vec<Number, 2>{};
    const auto cell = scalar.faces.cell(row);
    const auto gradient = gradient_of(cell, x, row, [](const auto& /*face*/) { return T(1); })[0];
    Number above = 0;
    Number below = 0;
    Number rise = 0;
    Number fall = 0;
    Number exported = 0;
    cell.for_each_face(VISIT_FACE {
      const auto link = scalar.link(own_eddy, face);
      const Number mirror = given.mirror[face.neighbour()];
      const Number is_open = link.k + fabs(link.flux);
      const Number difference = if_positive(is_open, scalar.reach(mirror) * (x[face.neighbour()][0] - own), Number(0));
      const Number change = scalar.change_to(face, gradient, 1);
      const Number passed_on = if_positive(fabs(mirror), Number(0), Number(if_positive(is_open, change, Number(0))));
      above = fmax(above, difference);
      below = fmax(below, -difference);
      rise = fmax(rise, passed_on);
      fall = fmax(fall, -passed_on);
      exported += fmax(link.upwind, Number(0)) * change;
    });
    const Number tiny = least_divisor<T>;
    const Number share = T(1) - theta[0];
    const Number retained = T(1) - given.step * (share * rates[0] + (T(1) - theta[1]) * rates[1]);
    const Number loss =
        given.step * share * given.gain(row) * cell.per_volume(exported) / fmax(retained, Number(T(1e-12)));
    const Number limiter =
        fmin((above + tiny) / (fmax(rise, -loss) + tiny), (below + tiny) / (fmax(fall, loss) + tiny));
    slopes.store(row, (share * fmin(limiter, Number(1)) * scalar.slope_unit(cell)) * gradient);
  }
};

/// A `ScalarStage`. With x_f the upwind cell's convected value, carried to the face along its slope:
///
///     R = sum [coupling (w_N - w_P) - upwind (x_f - w_P)] / V + source
///
/// A uniform scalar stays so even where M f is not quite zero. It sums what the faces between cells and the residual
/// of w add, which is not quite nothing for that reason, and between levels.
template <class Faces, class T = typename Faces::Value, int D = Faces::dimension>
struct AdvanceScalar {
  static constexpr std::string_view name = "scalar";
  static constexpr Family family = Family::spmv;
  using Result = Totals<1>;
  ScalarFaces<Faces> scalar;
  VectorView<const T, D> slopes;
  ScalarStage<T> stage;

  Cost cost_per_row() const {
    const int numbers = 3 + (stage.has_slopes ? D : 0) + (scalar.given.theta ? 3 : 0) + !!stage.source;
    return scalar.cost({.offset = stage.has_slopes, .skewness = stage.has_slopes}, numbers,
                       stage.has_slopes ? 8 * D + 12 : 4);
  }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    using Number = Lanes<T, Row>;
    const ScalarCoefficients<T>& given = scalar.given;
    const Number w = stage.w[row];
    const Number x = stage.x[row];
    const Number source = stage.source ? stage.source[row] : Number(0);
    const Number theta = given.theta ? given.theta[row][1] : Number(0);
    const Number own_eddy = scalar.diffusivity.at(row);
    const auto cell = scalar.faces.cell(row);
    Number sum = 0;
    Number exchanged = 0;  // With the boundaries.
    const auto is_boundary = [&](const auto& face) { return fabs(given.mirror[face.neighbour()]); };
    cell.for_each_link(VISIT_FACE {
      const auto link = scalar.link(own_eddy, face);
      const Number term = link.coupling * (stage.w[face.neighbour()] - w);
      sum += term;
      exchanged += if_positive(is_boundary(face), term - link.flux * (w - stage.mean), Number(0));
    });
    if (stage.has_slopes) {
      const Number own = stage.convected[row];
      const auto slope = slopes[row];
      const Number per_unit = T(1) / scalar.slope_unit(cell);
      cell.for_each_face(VISIT_FACE {
        const auto other = face.neighbour();
        const Number upwind = scalar.link(own_eddy, face).upwind;
        const Number leaving = per_unit * scalar.change_to(face, slope, 1);
        const Number entering = scalar.reach(given.mirror[other]) * (stage.convected[other] - own) +
                                per_unit * scalar.change_to(face, slopes[other], -1);
        const Number term = -upwind * ((own - w) + Number(if_positive(upwind, leaving, entering)));
        sum += term;
        exchanged += if_positive(is_boundary(face), term, Number(0));
      });
    }
    const Number gain = given.gain(row);
    const Number change = given.step * gain * (cell.per_volume(sum) + source);
    totals.add(
        0, as<Real>(cell.volume() * ((w - x) - theta * change) / gain + given.step * cell.integral(sum - exchanged)));
    stage.next.store(row, w + (T(1) - theta) * change);
  }
};

/// An `ImplicitProduct` with the R of `AdvanceScalar`, for a change r of w.
template <class Faces, class T = typename Faces::Value>
struct ScalarProduct {
  static constexpr std::string_view name = "scalar_product";
  static constexpr Family family = Family::spmv;
  using Result = ImplicitSums;
  ScalarFaces<Faces> scalar;
  ImplicitProduct<T> product;

  Cost cost_per_row() const { return scalar.cost({}, 2 + 4.0 * sizeof(float) / sizeof(T), 8); }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    using Number = Lanes<T, Row>;
    const View<const float> r = product.r.component(0);
    const Number own = as<T>(r[row]);
    const Number q = as<T>(product.q.component(0)[row]);
    const Number convected = product.upwind[row] * own;
    const Number own_eddy = scalar.diffusivity.at(row);
    const auto cell = scalar.faces.cell(row);
    Number sum = 0;
    cell.for_each_link(VISIT_FACE {
      const auto link = scalar.link(own_eddy, face);
      const Number other = as<T>(r[face.neighbour()]);
      const Number carried = if_positive(link.upwind, convected, product.upwind[face.neighbour()] * other);
      sum += link.coupling * (other - own) - link.upwind * (carried - own);
    });
    const Number gain = scalar.given.gain(row);
    const Number unscaled = product.shift[row] * own / gain - cell.per_volume(sum);
    const Number z = gain * unscaled / as<T>(product.diagonal[row]);
    totals.add(0, as<Real>(cell.volume() * unscaled * q));
    totals.add(1, as<Real>(cell.volume() * unscaled * own));
    totals.add(2, as<Real>(cell.volume() * unscaled * z));
    product.z.component(0).store(row, as<float>(z));
  }
};

/// The members of `ScalarLimits`, sums first. The frequency of gravity waves is at most sqrt(buoyancy |grad x|).
template <class Faces, class T = typename Faces::Value>
struct FindScalarLimits {
  static constexpr std::string_view name = "scalar_rates";
  static constexpr Family family = Family::spmv;
  using Result = Totals<2, 2>;
  Faces faces;
  EddyDiffusivity<T> diffusivity;
  T buoyancy;
  T reference;
  View<const T> x;
  FieldView<T> rates;  ///< May be left out.

  Cost cost_per_row() const { return faces.cost(diffusivity.reads(), sizeof(T) + diffusivity.bytes(), 9); }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    using Number = Lanes<T, Row>;
    const Number own = x[row];
    const Number own_eddy = diffusivity.at(row);
    const auto cell = faces.cell(row);
    Number conductance = 0;
    Number squares = 0;
    cell.for_each_link(VISIT_FACE {
      conductance += diffusivity.conductance(own_eddy, face, Number(0));
      squares += face.viscous_coefficient() * square(x[face.neighbour()] - own);
    });
    const Number conducts = if_positive(conductance, Number(1), Number(0));
    const Number rate = T(1 / wave_phase) * sqrt(buoyancy * sqrt(cell.per_volume(squares)));
    totals.add(0, as<Real>(conducts));
    totals.add(1, as<Real>(conducts / (cell.per_volume(conductance) + least_divisor<T>)));
    totals.raise(0, as<Real>(rate));
    totals.raise(1, as<Real>(buoyancy * fabs(own - reference)));
    if (rates.data == nullptr) return;
    rates.component(0).store(row, rate);
    rates.component(1).store(row, Number(0));
  }
};

}  // namespace eddyline
