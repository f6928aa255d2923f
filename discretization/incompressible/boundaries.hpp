/// The boundary conditions of any grid, as ghost values.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/device/launch.hpp"
#include "discretization/incompressible/boundary_kernels.hpp"
#include "discretization/incompressible/operators.hpp"

namespace eddyline {

struct BoundaryFace {
  Index boundary = 0;
  Index cell = 0;   ///< In the rank's vectors.
  Index ghost = 0;  ///< Likewise.
  FluxSlot flux;    ///< Only an outflow needs it.
  Vec3 centre{};
  Vec3 normal{};  ///< Out of the fluid.
  Real area = 0;
  Real conductance = 0;    ///< The viscous force on the cell is this times u_ghost - u.
  Real inverse_depth = 0;  ///< The area over the cell's volume.
};

class Boundaries {
 public:
  /// `faces` are this rank's. Collective, like `set_time` and the sums.
  Boundaries(Device& device, const Communicator& communicator, int dimension, std::vector<std::string> names,
             std::vector<BoundaryCondition> conditions, const std::vector<BoundaryFace>& faces);

  const std::vector<BoundaryCondition>& conditions() const { return conditions_; }

  const std::vector<BoundaryFace>& faces() const { return faces_.values; }
  /// For each of them.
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
  void mirror_pressure(View<Real> p) const { launch(device_, all(), MirrorScalar<Real>{view(), -1, 1, p}); }
  template <class T>
  void mirror_to_zero(View<T> x) const {
    launch(device_, all(), MirrorScalar<T>{view(), -1, -1, x});
  }
  template <class T>
  void mirror_evenly(View<T> x) const {
    launch(device_, all(), MirrorScalar<T>{view(), 1, 1, x});
  }

  /// This rank's parts. If a cell's `fluidity` is given, it divides the conductance.
  Real backflow(View<const Real> f) const;
  Vec3 force_on(Index boundary, FieldView<const Real> u, View<const Real> p, View<const float> fluidity = {}) const;

 private:
  BoundaryView view() const { return {cell_.view(), ghost_.view(), type_.view()}; }
  Range faces_of(Index boundary) const;
  Range all() const { return {0, static_cast<Index>(cell_.size())}; }
  bool varies_in_time() const;
  Real rate_of(const std::vector<Vec3>& velocities) const;
  /// `velocities_`, with those evaluated anew that have changed by `time`.
  std::vector<Vec3> velocities_at(Real time) const;
  void evaluate(Index boundary, Real time, std::vector<Vec3>& velocities) const;

  Device& device_;
  Communicator communicator_;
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
  std::vector<Vec3> velocities_;  ///< `given_`, on the host.
  std::optional<Real> time_;
  Real outflow_area_ = 0;
  Real given_flow_ = 0;
  Real top_speed_ = 0;
  Real present_rate_ = 0;
};

}  // namespace eddyline
