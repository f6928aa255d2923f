/// Turbulence at an inflow: random eddies, frozen, that pass through it at its mean velocity.
#pragma once

#include <complex>
#include <span>
#include <string>
#include <vector>

#include "core/memory/array.hpp"
#include "core/parallel/communicator.hpp"
#include "discretization/boundaries/boundary_face.hpp"
#include "discretization/boundaries/boundary_kernels.hpp"
#include "discretization/boundaries/drift.hpp"
#include "discretization/fields/cells.hpp"
#include "discretization/fields/random_modes.hpp"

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
  View<const InflowSite> sites;
  const Mode* modes;
  Vec3 travelled;
  Real net_flow;
  Index first_face;
  FieldView<const Real> smooth;
  FieldView<Real> given;

  static Cost cost_per_row() { return {.bytes = sizeof(InflowSite) + 2 * sizeof(Vec3), .flops = 40 * mode_count}; }

  HOST_DEVICE void operator()(Index number) const {
    const InflowSite site = sites[number];
    const Vec3 eddies = sum_of_modes(modes, site.centre - travelled);
    Vec3 u = load_vector(smooth, first_face + number) - net_flow * site.relief;
    UNROLL for (int i = 0; i < 3; ++i) u[i] += site.size[i] * eddies[i];
    store_vector(u, first_face + number, given);
  }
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
