/// The boundary conditions of any grid, as ghost values.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <algorithm>
#include "core/parallel/threaded_lists.hpp"
#include "discretization/boundaries/boundary_kernels.hpp"
#include "discretization/boundaries/face_values.hpp"
#include "discretization/boundaries/robin_ghosts.hpp"
#include "discretization/boundaries/synthetic_inflow.hpp"
#include "discretization/fields/cells.hpp"
#include "discretization/fields/forcing.hpp"

namespace eddyline {

enum class GhostsFor { values, convection };

class Boundaries {
 public:
  /// `faces` are this rank's. Collective, like `allow_for_curvature`, `set_time` and `forcing_rate`.
  Boundaries(const Cells& cells, std::vector<std::string> names, std::vector<BoundaryCondition> conditions,
             const std::vector<BoundaryFace>& faces);

  Device& device() const { return cells_.device(); }
  const std::vector<std::string>& names() const { return names_; }
  const std::vector<BoundaryCondition>& conditions() const { return conditions_; }
  const BoundaryCondition& condition_of(const BoundaryFace& face) const { return conditions_[face.boundary]; }
  const std::vector<BoundaryFace>& faces() const { return faces_.values; }
  Range faces_of(Index boundary) const;
  Range all() const { return {0, static_cast<Index>(faces().size())}; }
  BoundaryView view() const { return {cell_.view(), ghost_.view(), throughflow_.view(), normal_.view(), area_.view()}; }

  /// For each face.
  FieldView<const Real> given_velocities() const { return given_.view(); }
  /// On a mesh, a wall's velocity at its nearest point to the cell's centre, less that at the face's centre. With it
  /// the viscous flux has its non-orthogonal correction. It has no components if all are zero.
  FieldView<const Real> velocity_shifts() const { return shifts_.view(); }

  /// For a viscous term in the form nu div grad u. From now on, the ghosts of curved slip walls make them free of
  /// stress.
  void allow_for_curvature();

  /// `value(face)` for each face.
  template <class Value>
  auto on_faces(const Value& value) const {
    return tabulate(all().end, [&](Index number) { return std::invoke(value, faces()[number]); });
  }

  /// Evaluates the given velocities. Throws `ComputationError` if one is not finite.
  void set_time(Real time);
  /// The same for the middle of a step, as a weighted sum of the velocities at the `times` that begin the step before,
  /// and that begin and end this one.
  void set_midpoint(const Vec3& times, const Vec3& weights);
  ForcingScales scales() const { return {.flow = given_flow_, .speed = top_speed_}; }

  /// The largest given velocity at a later time, less the baseline, over the depth of its cell.
  Real forcing_rate(Real later, Baseline baseline) const;

  template <class T>
  void set_velocity_ghosts(BoundaryValues values, FieldView<T> u, GhostsFor use = GhostsFor::values) const {
    const Field<Real>& alpha = use == GhostsFor::values ? velocity_alpha_ : convected_alpha_;
    const FieldView<const Real> shifts =
        use == GhostsFor::values ? FieldView<const Real>{.components = 0} : velocity_shifts();
    launch(device(), all(),
           SetVelocityGhosts<T>{view(), alpha.view(), given_.view(), shifts,
                                values == BoundaryValues::given ? 1.0 : 0.0, u});
    if (curved_.size() > 0) launch(device(), curved(), SetCurvedSlipGhosts<T>{curved_.view(), u});
  }

  /// This rank's part of `CurvedSlipWork`.
  template <class T>
  Real curved_slip_work(FieldView<const T> u) const {
    return curved_.size() > 0 ? reduce(device(), curved(), CurvedSlipWork<T>{curved_.view(), u}).sum(0) : 0;
  }

  /// Decides the ghosts for convection by a flux, and the given velocities of its time.
  template <class T>
  void follow_flux(View<const T> f, Real viscosity) {
    if (std::ranges::all_of(conditions_, &BoundaryCondition::is_closed)) return;
    launch(device(), all(),
           FollowBoundaryFlux<T>{view(), flux_.view(), f, given_.view(), a_.view(), viscosity, velocity_alpha_.view(),
                                 convected_alpha_.view()});
  }

  const RobinGhosts& pressure() const { return pressure_; }
  const RobinGhosts& zero_value() const { return zero_value_; }
  const RobinGhosts& zero_gradient() const { return zero_gradient_; }

  /// For a variable whose condition on each boundary is `robin(condition)`, with a value of zero.
  RobinGhosts ghosts_for(const std::function<Robin(const BoundaryCondition&)>& robin) const;

  /// This rank's part of the share of the outflows' area through which fluid enters.
  template <class T>
  Real backflow(View<const T> f) const {
    return outflow_area_ > 0 ? reduce(device(), all(), BackflowArea<T>{view(), flux_.view(), f}).sum(0) / outflow_area_
                             : 0;
  }

  /// This rank's part. The arguments are those of `BoundaryForce`.
  template <class T>
  Vec3 force_on(Index boundary, Real viscosity, View<const float> fluidity, FieldView<const T> u,
                View<const T> p) const {
    const auto totals = reduce(device(), faces_of(boundary),
                               BoundaryForce<T>{view(), a_.view(), viscosity, fluidity, u, p, velocity_shifts()});
    return {totals.sum(0), totals.sum(1), totals.sum(2)};
  }

 private:
  bool varies_in_time() const;
  Range curved() const { return {0, static_cast<Index>(curved_.size())}; }
  void evaluate_all(Real time);
  /// The given velocities at a point for each face.
  FaceValues velocities_at(const std::vector<Vec3>& points) const;

  const Cells& cells_;
  std::vector<std::string> names_;
  std::vector<BoundaryCondition> conditions_;
  Ragged<BoundaryFace> faces_;  ///< By boundary.

  Array<Index> cell_;
  Array<Index> ghost_;
  Array<FluxSlot> flux_;
  Array<Throughflow> throughflow_;
  Array<Real> area_;
  Array<Real> a_;
  Field<Real> normal_;
  Field<Real> velocity_alpha_;
  Field<Real> convected_alpha_;
  RobinGhosts pressure_;
  RobinGhosts zero_value_;
  RobinGhosts zero_gradient_;
  Array<CurvedSlipFace> curved_;

  Array<Real> inverse_depth_;
  mutable FaceValues at_centres_;
  std::optional<FaceValues> at_feet_;  ///< For the shifts.
  Field<Real> given_;
  Field<Real> smooth_;  ///< `given_` without its fluctuations.
  Field<Real> shifts_;
  std::vector<SyntheticInflow> inflows_;
  std::optional<Real> time_;
  Real outflow_area_ = 0;
  Real given_flow_ = 0;
  Real top_speed_ = 0;
  Real present_rate_ = 0;
};

}  // namespace eddyline
