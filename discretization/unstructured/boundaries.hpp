/// The boundary conditions of an unstructured mesh, as ghost values.
#pragma once

#include <optional>
#include <vector>

#include "discretization/unstructured/boundary_kernels.hpp"
#include "discretization/unstructured/stencil.hpp"

namespace eddyline {

class Boundaries {
 public:
  /// Collective, like `set_time` and the sums.
  Boundaries(const Stencil& stencil, std::vector<BoundaryCondition> conditions);

  BoundaryTypes types() const { return {stencil_.mesh(), conditions_}; }

  /// Evaluates the given velocities. A wall's loses its normal part.
  void set_time(Real time);
  Real given_flow() const { return given_flow_; }
  Real top_speed() const { return top_speed_; }
  /// The largest given velocity at a later time, less the baseline, over the depth of its cell.
  Real driving_rate(Real later, Baseline baseline) const;

  template <int D>
  void mirror_velocity(BoundaryValues values, Backflow backflow, FieldView<Real> u) const {
    const Real weight = values == BoundaryValues::given ? 1 : 0;
    launch(stencil_.device(), all(), MirrorVelocity<D>{view(), normal_.view(), given_.view(), weight, backflow, u});
  }
  void mirror_pressure(View<Real> p) const { launch(stencil_.device(), all(), MirrorScalar{view(), -1, 1, p}); }
  void mirror_to_zero(View<Real> x) const { launch(stencil_.device(), all(), MirrorScalar{view(), -1, -1, x}); }

  Real backflow(View<const Real> f) const;

  BoundaryView view() const { return {cell_.view(), slot_.view(), type_.view(), stencil_.first_boundary_ghost()}; }
  Range faces_of(Index boundary) const;

 private:
  Range all() const { return {0, static_cast<Index>(cell_.size())}; }
  bool varies_in_time() const;
  Real rate_of(const std::vector<Vec3>& velocities) const;
  /// `velocities_`, with those evaluated anew that have changed by `time`.
  std::vector<Vec3> velocities_at(Real time) const;
  void evaluate(Index boundary, Real time, std::vector<Vec3>& velocities) const;

  const Stencil& stencil_;
  std::vector<BoundaryCondition> conditions_;
  Array<Index> cell_;
  Array<Offset> slot_;
  Array<BoundaryType> type_;
  Array<Real> area_;
  Field<Real> normal_;
  Field<Real> given_;
  std::vector<Vec3> velocities_;      ///< `given_`, on the host.
  std::vector<Real> inverse_depths_;  ///< Each face's area over its cell's volume.
  std::optional<Real> time_;
  Real outflow_area_ = 0;
  Real given_flow_ = 0;
  Real top_speed_ = 0;
  Real present_rate_ = 0;
};

}  // namespace eddyline
