/// Means over time of the cells and the walls, kept on the device. Every call that is not `const` is collective.
#pragma once

#include <optional>

#include "discretization/monitors/monitor.hpp"
#include "discretization/monitors/statistics/moments.hpp"
#include "discretization/monitors/statistics/statistics_kernels.hpp"

namespace eddyline {

template <class T>
class Statistics {
 public:
  /// Until `begin_at`, it only reports the present state.
  explicit Statistics(const Observed<T>& flow);

  void begin_at(Real start);
  /// Before a step of length dt. The present state stands for the time up to about the middle of that step, which is
  /// the trapezoidal rule. Its pressure is that of the last step, and stands for the time up to the present.
  void sample(Real dt);
  bool has_samples() const { return duration_ > 0; }
  TimeSpan span() const;

  /// The present state stands for the time that no sample covers yet. Without samples, these are of it alone.
  Moments moments() const;
  std::vector<WallLoad> mean_wall_loads();
  std::vector<WallLoad> wall_loads();

  void save(Snapshot& snapshot);
  /// It takes up the saved means if they have the same start and variables, and otherwise counts from the present.
  void restore(const Snapshot& snapshot);

 private:
  int variables() const { return state_.u.components() + (scalar_ != nullptr ? 1 : 0); }
  int kinds() const { return scalar_ != nullptr ? moment_kinds.size() : scalar_moment; }
  /// The component of `AddSample` that holds a kind of moment, or `no_index`.
  int component_of(int kind) const;
  /// Of a sample that stands for the time up to `time`, if the earlier ones reach to `covered`.
  Real share_until(Real time, Real covered) const;
  /// The present state, as it stands for the time up to `until`.
  MomentSample<T> present_sample(Real until) const;
  /// The same, of a copy that waits for the next pass.
  MomentSample<T> held_sample(Real until);
  void add_samples(const std::vector<MomentSample<T>>& samples, Field<Real>& moments) const;
  void sample_walls(Real share, Array<WallLoad>& means);
  /// For each boundary face, its cell's number and its own among that cell's, which do not depend on the ranks.
  std::vector<std::array<Real, 2>> face_keys() const;

  Geometry& geometry_;
  const OnePhaseMomentum<T>& momentum_;
  State<T>& state_;
  ScalarTransport<T>* scalar_;
  Index cells_;
  Real start_ = 0;
  Real last_time_ = 0;      ///< Up to which the samples reach.
  Real pressure_time_ = 0;  ///< Likewise for the pressure.
  Real duration_ = 0;
  Field<Real> moments_;
  std::vector<MomentSample<T>> waiting_;  ///< What `moments_` still lacks.
  Field<T> held_;                         ///< Their values.
  Array<WallFace> walls_;
  std::optional<Array<Tensor<Real, 3>>> curvatures_;  ///< Found, like `walls_`, at the first sample of the walls.
  Array<WallLoad> loads_;
};

}  // namespace eddyline
