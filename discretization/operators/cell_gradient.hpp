/// Gc, the transpose of the interpolation. A `Jump` says what stands for p_N - p_P, and a `Use` what becomes of the
/// gradient, so that neither costs a pass of its own.
#pragma once
#include "discretization/operators/pressure_term.hpp"

namespace eddyline {

/// p_N - p_P
template <class T, class Order>
struct PressureJump {
  static constexpr std::string_view name = "cell_gradient";
  Order order;
  View<const T> p;

  static FaceReads reads() { return {}; }
  static int numbers() { return 1; }

  template <class Row>
  HOST_DEVICE auto at(Row row) const {
    return p[row];
  }

  template <class Number, class Face, class Writer>
  HOST_DEVICE Number across(const Number& own, const Face& face, Writer& /*faces*/) const {
    const Number other = p[face.neighbour()];
    Number jump = other - own;
    order.widen(
        face, VISIT_WIDE_FACE { jump += added_sum(wide, p, own, other); });
    return jump;
  }

  HOST_DEVICE static View<T> on_faces() { return {}; }
};

/// The difference in pressure that would balance a force between two centres. It stores G of that.
template <class T, int D, class Order>
struct ForceJump {
  static constexpr std::string_view name = "balanced_force";
  Order order;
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
    const auto other = force[face.neighbour()];
    const auto mean = T(0.5) * (own + other);
    const auto offset = face.offset();
    Number jump = dot(mean, offset);
    if constexpr (std::is_same_v<decltype(offset), const AxisVector<Number>>) {
      if (centres) {
        auto sideways = centres[face.neighbour()] - centres[face.cell.place.row];
        sideways[offset.axis] = 0;
        jump += dot(mean, sideways);
      }
    }
    Number difference = jump;
    order.widen(
        face, VISIT_WIDE_FACE {
          const Number behind = T(0.5) * dot(force[wide.behind] + own, offset);
          const Number beyond = T(0.5) * dot(other + force[wide.beyond], offset);
          difference += wide.weight * (T(2) * jump - behind - beyond);
          jump += (T(2) * wide.weight) * (behind - beyond);
        });
    faces.set(face, face.gradient_coefficient() * difference);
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

/// The first factor of Gc, and all of it on a regular grid:
///
///     gradient = sum (1/2 + bias) jump S / V,   moment = sum jump S skew^T / 2
template <class Faces, class Jump, class Use, class T = typename Faces::Value, int D = Faces::dimension>
struct CellGradient : Use {
  static constexpr std::string_view name = Jump::name;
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

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    const auto own = jump.at(row);
    const auto cell = faces.cell(row);
    auto on_faces = cell.writer(jump.on_faces());
    Vec<Lanes<T, Row>, D> sum{};
    Tensor<Lanes<T, Row>, D> moments{};
    cell.for_each_face(VISIT_FACE {
      const auto half = plain_gradient_term(face, jump.across(own, face, on_faces));
      sum += half;
      if constexpr (!Faces::is_structured) {
        if (!faces.is_irregular()) return;
        sum += (T(2) * face.bias()) * half;
        moments += outer(half, face.skew());
      }
    });
    Use::use(row, cell, cell.per_volume(sum));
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
