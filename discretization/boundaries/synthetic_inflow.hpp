/// Turbulence at an inflow: random eddies, frozen, that pass through it at its mean velocity.
#pragma once

#include <complex>
#include <span>
#include <string>
#include <vector>

#include "core/memory/array.hpp"
#include "discretization/boundaries/boundary_condition.hpp"
#include "discretization/boundaries/boundary_face.hpp"
#include "discretization/boundaries/boundary_kernels.hpp"
#include "discretization/boundaries/face_values.hpp"
#include "discretization/fields/cells.hpp"
#include "discretization/fields/eddies.hpp"

namespace eddyline {

struct InflowSite {
  Vec3 centre;
  Vec3 size;
  Vec3 relief;  ///< The face's part in a velocity that carries one unit of flow out.
};

/// given = smooth + size eddies(x - travelled) - net_flow relief
struct AddFluctuation {
  static constexpr std::string_view name = "synthetic_inflow";
  static constexpr Family family = Family::axpy;
  static constexpr int lanes = point_lanes;
  View<const InflowSite> sites;
  const Mode* modes;
  Vec3 travelled;
  Real net_flow;
  Index first_face;
  FieldView<const Real> smooth;
  FieldView<Real> given;

  static Cost cost_per_row() { return {.bytes = sizeof(InflowSite) + 2 * sizeof(Vec3), .flops = 40 * mode_count}; }

  HOST_DEVICE void operator()(Index number) const { add<1>(number); }
  HOST_INLINE void operator()(Rows<lanes> rows) const { add<lanes>(static_cast<Index>(rows.first)); }

  template <int Lanes>
  HOST_DEVICE void add(Index first) const {
    Real x[3][Lanes];
    Real eddies[3][Lanes]{};
    for (int i = 0; i < Lanes; ++i) {
      UNROLL for (int axis = 0; axis < 3; ++axis) x[axis][i] = sites.data[first + i].centre[axis] - travelled[axis];
    }
    add_modes(modes, x, eddies);
    for (int i = 0; i < Lanes; ++i) {
      const InflowSite site = sites[first + i];
      Vec3 u = load_vector(smooth, first_face + first + i) - net_flow * site.relief;
      UNROLL for (int axis = 0; axis < 3; ++axis) u[axis] += site.size[axis] * eddies[axis][i];
      store_vector(u, first_face + first + i, given);
    }
  }
};

/// How far the mean velocity of an inflow has carried its eddies.
/// The integral of that velocity is a function of time alone, so it does not depend on the steps, and a restart needs
/// no state. Every call is collective.
class Drift {
 public:
  /// `faces` are the rank's of an inflow with a fluctuation.
  Drift(const Cells& cells, const BoundaryCondition& inflow, std::span<const BoundaryFace> faces);

  bool stands_still() const { return !velocity_.varies_in_time && norm(marks_[0].velocity) == 0; }
  Vec3 at(Real time);

 private:
  struct Mark {
    Real time;
    Vec3 velocity;
    Vec3 distance;
  };

  Vec3 mean_velocity(Real time);
  /// The flow crosses a cell from one mark to the next, so they resolve what the steps do.
  Real time_after(const Mark& mark) const;
  Mark advanced(const Mark& from, Real time);

  const Cells& cells_;
  VectorFunction velocity_;
  std::optional<FaceValues> velocities_;  ///< If it varies in space.
  Array<Real> areas_;
  Real area_ = 0;
  Real depth_ = 0;  ///< Of its cells.
  Real least_speed_ = 0;
  std::vector<Mark> marks_;  ///< The trapezoidal rule's, as far as they have been needed.
};

/// The fluctuations carry no net flow, which would shake the pressure everywhere.
class SyntheticInflow {
 public:
  /// Collective. `faces` are the rank's of this boundary, from `first_face` on. Throws `InputError`.
  SyntheticInflow(const Cells& cells, const std::string& name, const BoundaryCondition& condition,
                  std::span<const BoundaryFace> faces, Index first_face);

  /// Collective. Both fields are over all boundary faces.
  void add(Real time, FieldView<const Real> smooth, FieldView<Real> given);

 private:
  Device& device_;
  Index first_face_;
  std::vector<Mode> modes_;
  std::vector<std::complex<Real>> flows_;  ///< Of each mode through the boundary, at t = 0.
  Drift drift_;
  Array<Mode> device_modes_;
  Array<InflowSite> sites_;
};

}  // namespace eddyline
