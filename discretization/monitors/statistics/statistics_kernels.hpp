/// Running means. A sample's `share` is its weight over that of all so far.
#pragma once

#include "discretization/transport/scalar_kernels.hpp"

namespace eddyline {

/// The variables and the pressure of one state.
template <class T>
struct MomentSample {
  Vec<View<const T>, 4> x;
  View<const T> p;
  Real share;
  Real pressure_share;
};

/// The moments take five times the bytes of a sample in single precision, so a few such samples are added in one pass.
template <class T>
constexpr int samples_per_pass = std::is_same_v<T, float> ? 4 : 1;

/// The means of M variables, that of p, and the variables' covariances i <= j. Updating these, and not sums of squares,
/// loses no digits to a large mean (West, Commun. ACM 22, 1979).
template <class T, int M>
struct AddSample {
  static constexpr std::string_view name = "statistics";
  static constexpr Family family = Family::axpy;
  static constexpr int moment_count = M + 1 + M * (M + 1) / 2;
  Vec<MomentSample<T>, samples_per_pass<T>> samples;
  int count;
  VectorView<Real, moment_count> moments;

  Cost cost_per_row() const {
    return {.bytes = count * (M + 1.0) * sizeof(T) + 2 * moment_count * sizeof(Real),
            .flops = 4.0 * count * moment_count};
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    auto m = moments[row];
    UNROLL for (int s = 0; s < samples_per_pass<T>; ++s) {
      if (s < count) add(samples[s], row, m);
    }
    moments.store(row, m);
  }

  template <class Row>
  HOST_DEVICE static void add(const MomentSample<T>& sample, Row row, Vec<Lanes<Real, Row>, moment_count>& m) {
    const Real share = sample.share;
    Vec<Lanes<Real, Row>, M> change;
    UNROLL for (int i = 0; i < M; ++i) {
      change[i] = as<Real>(sample.x[i][row]) - m[i];
      m[i] += share * change[i];
    }
    m[M] += sample.pressure_share * (as<Real>(sample.p[row]) - m[M]);
    int k = M + 1;
    UNROLL for (int i = 0; i < M; ++i) {
      UNROLL for (int j = i; j < M; ++j, ++k) m[k] = (1 - share) * (m[k] + share * change[i] * change[j]);
    }
  }
};

/// The shear on a wall, and the scalar's flux from it.
struct WallLoad {
  Vec3 shear;
  Real flux;
};

/// The shear of each face's own link, nu (friction slip / distance + K u_wall), with K the wall's shape operator.
template <class T>
struct AddWallSample {
  static constexpr std::string_view name = "wall_statistics";
  static constexpr Family family = Family::axpy;
  ScalarBoundaryView boundary;             ///< Without a scalar it has only its walls.
  FieldView<const Real> shifts;            ///< See `Boundaries::velocity_shifts`.
  View<const Tensor<Real, 3>> curvatures;  ///< Left out if no curved wall moves.
  FieldView<const T> u;
  View<const T> x;
  Real share;
  View<WallLoad> means;
  FieldView<const Real> added_forces;  ///< May be left out. They count as shear on the area that the link stands for.

  static Cost cost_per_row() { return {.bytes = WallLawView::cost().bytes + 2 * sizeof(WallLoad), .flops = 40}; }

  HOST_DEVICE void operator()(Index number) const {
    const WallLawView& walls = boundary.walls;
    const WallFace face = walls.faces[number];
    const WallSample sample = face.own;
    const Vec3 shift = load_vector(shifts, number);
    const Vec3 slip = walls.slip(number, sample, u) - shift + dot(shift, face.normal) * face.normal;
    const Real friction = walls.friction(number);
    Vec3 strain = (friction / sample.distance) * slip;
    if (curvatures) strain += dot(curvatures[number], load_vector(walls.given, number));
    Vec3 shear = walls.viscosity * strain;
    if (added_forces.data != nullptr && face.a > 0)
      shear += load_vector(added_forces, number) / (2 * face.a * sample.distance);
    WallLoad mean = means[number];
    mean.shear += share * (shear - mean.shear);
    if (x) {
      const ScalarFace given = boundary.faces[number];
      const Real conducted = boundary.diffusivity_with(friction) * (given.value - x[sample.cell]) / sample.distance;
      mean.flux += share * (given.weight * conducted + given.flux - mean.flux);
    }
    means.store(number, mean);
  }
};

}  // namespace eddyline
