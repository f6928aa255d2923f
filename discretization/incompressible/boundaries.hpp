/// The boundary conditions of any grid, as ghost values.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/device/launch.hpp"
#include "discretization/incompressible/boundary_face.hpp"
#include "discretization/incompressible/operators.hpp"
#include "discretization/les/synthetic_inflow.hpp"

namespace eddyline {

class Boundaries {
 public:
  /// `faces` are this rank's. Collective, like `set_time` and the sums.
  Boundaries(Device& device, const Communicator& communicator, int dimension, std::vector<std::string> names,
             std::vector<BoundaryCondition> conditions, const std::vector<BoundaryFace>& faces, Real viscosity);

  Device& device() const { return device_; }
  Real viscosity() const { return viscosity_; }
  const std::vector<std::string>& names() const { return names_; }
  const std::vector<BoundaryCondition>& conditions() const { return conditions_; }

  const std::vector<BoundaryFace>& faces() const { return faces_.values; }
  Range faces_of(Index boundary) const;
  Range all() const { return {0, static_cast<Index>(cell_.size())}; }
  /// For each face.
  FieldView<const Real> given_velocities() const { return given_.view(); }

  /// Evaluates the given velocities. A wall's loses its normal part.
  void set_time(Real time);
  Real given_flow() const { return given_flow_; }
  Real top_speed() const { return top_speed_; }
  /// The largest given velocity at a later time, less the baseline, over the depth of its cell.
  Real driving_rate(Real later, Baseline baseline) const;

  template <int D>
  void mirror_velocity(BoundaryValues values, Backflow backflow, FieldView<Real> u) const {
    const Real weight = values == BoundaryValues::given ? 1 : 0;
    launch(device_, all(), MirrorVelocity<D>{view(), normal_.view(), given_.view(), weight, backflow, u});
  }
  template <int D>
  void mirror_gradient(FieldView<float> gradient) const {
    launch(device_, all(), MirrorGradient<D>{view(), gradient});
  }
  void mirror_pressure(View<Real> p) const { launch(device_, all(), MirrorScalar<Real>{view(), -1, 1, p}); }
  template <class T>
  void mirror_to_zero(View<T> x) const {
    launch(device_, all(), MirrorScalar<T>{view(), -1, -1, x});
  }
  /// Each face but an outflow's has this value, and an outflow has its cell's.
  void mirror_to_value(Real value, View<Real> x) const { launch(device_, all(), MirrorToValue{view(), value, x}); }
  template <class T>
  void mirror_evenly(View<T> x) const {
    launch(device_, all(), MirrorScalar<T>{view(), 1, 1, x});
  }

  /// This rank's parts. If a cell's `fluidity` is given, it divides the conductance.
  Real backflow(View<const Real> f) const;
  /// The sum of p S . u over the inflows, with u as the mean of the given one and `earlier`, which then becomes that.
  Real inflow_work(View<const Real> p, Real earlier_share, View<Real> earlier) const;
  Vec3 force_on(Index boundary, FieldView<const Real> u, View<const Real> p, View<const float> fluidity = {}) const;

 private:
  BoundaryView view() const { return {cell_.view(), ghost_.view(), type_.view()}; }
  bool varies_in_time() const;
  void evaluate_all(Real time);
  Real rate_of(const std::vector<Vec3>& velocities) const;
  /// `velocities_`, with those evaluated anew that have changed by `time`.
  std::vector<Vec3> velocities_at(Real time) const;
  void evaluate(Index boundary, Real time, std::vector<Vec3>& velocities) const;

  Device& device_;
  Communicator communicator_;
  Real viscosity_;
  std::vector<std::string> names_;
  std::vector<BoundaryCondition> conditions_;
  Ragged<BoundaryFace> faces_;  ///< By boundary.
  Array<Index> cell_;
  Array<Index> ghost_;
  Array<FluxSlot> flux_;
  Array<BoundaryType> type_;
  Array<Real> area_;
  Array<Real> conductance_;
  Field<Real> normal_;
  Field<Real> given_;
  std::vector<Vec3> velocities_;  ///< `given_` without its fluctuations, on the host.
  std::vector<SyntheticInflow> inflows_;
  Field<Real> smooth_;  ///< `velocities_`, if there are such inflows.
  std::optional<Real> time_;
  Real outflow_area_ = 0;
  Real given_flow_ = 0;
  Real top_speed_ = 0;
  Real present_rate_ = 0;
};

}  // namespace eddyline
