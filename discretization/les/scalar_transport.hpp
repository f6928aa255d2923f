/// A scalar that the flow carries, and its buoyancy. It takes half a step before the velocity's and half a step after,
/// each with fluxes that are free of divergence, so the buoyancy is that of mid-step. Every call is collective.
#pragma once

#include <array>

#include "discretization/incompressible/state.hpp"
#include "discretization/les/face_terms.hpp"
#include "discretization/les/scalar_kernels.hpp"

namespace eddyline {

class ScalarTransport {
 public:
  /// Throws `InputError` if a source or a boundary's value is not finite.
  ScalarTransport(Device& device, const Communicator& communicator, Operators& operators, const FlowSettings& settings,
                  State& state);

  /// Before the velocity starts.
  void start();
  void begin_step();
  void end_step();

  /// After `update_viscosity`. They and the sums below are this rank's.
  ScalarLimits limits(FieldView<Real> rates);
  Real own_mean() const;
  void observe(Observation& seen);

  /// The inverse of the time in which sources and fluxes would buoy fluid at rest across its cell.
  Real heating_rate() const { return heating_rate_; }

  View<Real> values() { return x_[0].view(); }
  std::vector<Real> download() const { return x_[0].download(0, cells_); }
  /// Of the last step. It is empty if there is none.
  FieldView<const Real> buoyancy() const { return buoyancy_.view(); }
  ScalarBoundaryView boundary() const;

  void save(Snapshot& snapshot) const { snapshot.cells["scalar"] = download(); }
  /// From a snapshot without a scalar, it starts.
  void restore(const Snapshot& snapshot);

 private:
  void store_boundaries_and_source();
  void mirror(View<Real> x) const;
  void take_half_step();
  /// The state's Gc p stands in for all that the pressure has to balance, until the step ends.
  void add_buoyancy_to_pressure(Real sign);

  Device& device_;
  Communicator communicator_;
  Operators& operators_;
  FaceTerms& terms_;
  ScalarSettings settings_;
  State& state_;
  Index cells_;
  Real heating_rate_ = 0;
  std::array<Array<Real>, 3> x_;  ///< The scalar, and two stages.
  Array<Real> weights_;
  Array<Real> source_;  ///< Empty if it is zero.
  Array<WallFace> walls_;
  Array<ScalarFace> faces_;
  Field<Real> buoyancy_;
};

}  // namespace eddyline
