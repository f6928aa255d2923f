/// Gc, the transpose of the interpolation. A `Jump` says what stands for p_N - p_P, and a `Use` what becomes of the
/// gradient, so that neither costs a pass of its own.
#pragma once

#include "discretization/grids/faces.hpp"
#include "discretization/operators/operators.hpp"

namespace eddyline {

/// p_N - p_P
template <class T>
struct PressureJump {
  static constexpr std::string_view name = "cell_gradient";
  View<const T> p;

  static FaceReads reads() { return {}; }
  static int numbers() { return 1; }

  template <class Row>
  HOST_DEVICE auto at(Row row) const {
    return p[row];
  }

  template <class Number, class Face, class Writer>
  HOST_DEVICE Number across(const Number& own, const Face& face, Writer& /*faces*/) const {
    return p[face.neighbour()] - own;
  }

  HOST_DEVICE static View<T> on_faces() { return {}; }
};

/// The difference in pressure that would balance a force between two centres. It stores G of that.
template <class T, int D>
struct ForceJump {
  static constexpr std::string_view name = "balanced_force";
  VectorView<const T, D> force;
  View<T> face_force;
  /// Of blocks with solids, with the pressure's ghosts. Where a solid cuts a coarse-fine face, the fine cells' mean
  /// lies to one side of the coarse centre.
  VectorView<const T, D> centres;

  static FaceReads reads() { return {.gradient_coefficient = true, .offset = true, .arrays = 1}; }
  int numbers() const { return centres ? 2 * D : D; }

  template <class Row>
  HOST_DEVICE auto at(Row row) const {
    return force[row];
  }

  template <class Number, class Face, class Writer>
  HOST_DEVICE Number across(const Vec<Number, D>& own, const Face& face, Writer& faces) const {
    const auto mean = T(0.5) * (own + force[face.neighbour()]);
    const auto offset = face.offset();
    Number jump = dot(mean, offset);
    if constexpr (std::is_same_v<decltype(offset), const AxisVector<Number>>) {
      if (centres) {
        auto sideways = centres[face.neighbour()] - centres[face.cell.place.row];
        sideways[offset.axis] = 0;
        jump += dot(mean, sideways);
      }
    }
    faces.set(face, face.gradient_coefficient() * jump);
    return jump;
  }

  HOST_DEVICE View<T> on_faces() const { return face_force; }
};

/// gradient = Gc p
template <class T, int D>
struct StoreGradient {
  VectorView<T, D> gradient;

  static int numbers() { return D; }

  template <class Row, class Cell>
  HOST_DEVICE void use(Row row, const Cell& /*cell*/, const Vec<Lanes<T, Row>, D>& value) const {
    gradient.store(row, value);
  }
};

/// A `CellCorrection`. It sums V |u|^2 / 2, in which a cut cell has the mass of a whole one, and finds the largest
/// |u|^2.
template <class T, int D>
struct CorrectCells {
  using Result = Totals<1, 1>;
  CellCorrection<T> c;

  int numbers() const { return (c.balanced.data != nullptr ? 6 : 5) * D + 2; }

  /// All loads come before the first store, which a GPU could not move them past.
  template <class Row, class Cell, class Sums>
  HOST_DEVICE void use(Row row, const Cell& cell, const Vec<Lanes<T, Row>, D>& grad_q, Sums& totals) const {
    using Vectors = VectorView<T, D>;
    const VectorView<const T, D> balanced(c.balanced);
    const auto grad_p = Vectors(c.grad_p)[row];
    auto u = VectorView<const T, D>(c.v)[row] - c.theta * grad_p - grad_q;
    const auto p = c.p[row] + c.inverse_dt * c.q[row];
    if (balanced) u += c.theta * balanced[row];
    c.p.store(row, p);
    Vectors(c.u).store(row, u);
    Vectors(c.grad_p).store(row, grad_p + c.inverse_dt * grad_q);
    Vectors(c.grad_p_change).store(row, c.inverse_dt * grad_q);
    totals.add(0, as<Real>(T(0.5) * cell.volume() * dot(u, u)));
    totals.raise(0, as<Real>(dot(u, u)));
  }
};

/// The first factor of Gc, and all of it on a regular grid:
///
///     gradient = sum (1/2 + bias) jump S / V,   moment = sum jump S skew^T / 2
template <class Faces, class Jump, class Use, class T = typename Faces::Value, int D = Faces::dimension>
struct CellGradient : Use {
  static constexpr std::string_view name = requires { typename Use::Result; }
  ? "correct_cells" : Jump::name;
  static constexpr Family family = Family::spmv;
  Faces faces;
  Jump jump;
  TensorView<T, D> moment;  ///< On an irregular mesh.

  Cost cost_per_row() const {
    FaceReads reads = jump.reads();
    reads.area = reads.skewness = true;
    const int tensor = faces.is_irregular() ? D * D : 0;
    return faces.cost(reads, (jump.numbers() + Use::numbers() + tensor) * sizeof(T), 2 * D + 2 + 3 * tensor);
  }

  template <class Row, class... Sums>
  HOST_DEVICE void operator()(Row row, Sums&... totals) const {
    const auto own = jump.at(row);
    const auto cell = faces.cell(row);
    auto on_faces = cell.writer(jump.on_faces());
    Vec<Lanes<T, Row>, D> sum{};
    Tensor<Lanes<T, Row>, D> moments{};
    cell.for_each_face(VISIT_FACE {
      if constexpr (Faces::is_structured) {
        sum += jump.across(own, face, on_faces) * face.gradient_weight();  // That is (1/2 + bias) S / V.
      } else {
        const auto half = ((T(0.5) * face.outward()) * jump.across(own, face, on_faces)) * face.area();
        sum += half;
        if (!faces.is_irregular()) return;
        sum += (T(2) * face.bias()) * half;
        moments += outer(half, face.skew());
      }
    });
    Use::use(row, cell, cell.per_volume(sum), totals...);
    if (faces.is_irregular()) moment.store(row, moments);
    on_faces.flush();
  }
};

/// The second factor of Gc, the transpose of the least-squares gradient:
///
///     gradient = first_factor + sum (moment_N l_N - moment_P l_P) / V
template <class Faces, class Use, class T = typename Faces::Value, int D = Faces::dimension>
struct SkewGradient : Use {
  static constexpr std::string_view name = "skew_gradient";
  static constexpr Family family = Family::spmv;
  Faces faces;
  VectorView<const T, D> first_factor;
  TensorView<const T, D> moment;

  Cost cost_per_row() const {
    return faces.cost({.gradient_weight = true}, (D * D + D + Use::numbers()) * sizeof(T) + D * sizeof(Real),
                      2 * D * D);
  }

  template <class Row, class... Sums>
  HOST_DEVICE void operator()(Row row, Sums&... totals) const {
    const auto cell = faces.cell(row);
    auto sum = -dot(moment[row], as<T>(faces.l_sum[row]));
    cell.for_each_face(VISIT_FACE { sum += dot(moment[face.neighbour()], face.reverse_gradient_weight()); });
    Use::use(row, cell, first_factor[row] + cell.per_volume(sum), totals...);
  }
};

}  // namespace eddyline
