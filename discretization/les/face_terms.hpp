/// The sums over cells' faces that only some flows need. Every call is collective, and sums are this rank's.
#pragma once

#include "discretization/flow/flow_settings.hpp"
#include "discretization/incompressible/operators.hpp"

namespace eddyline {

/// What a grid's R keeps fixed through a step, in the precision that it keeps it in.
template <class T>
struct StressFields {
  FieldView<T> tensors;  ///< The velocity gradient, and then the eddy viscosity. Left out without a model.
  FieldView<T> source;
  bool is_renewed;  ///< Whether `update_viscosity` overwrites the source.
};

struct EnergyFields {
  FieldView<Real> u;
  FieldView<Real> earlier;  ///< The velocity before the step. It becomes u.
  Real earlier_share;       ///< In the velocity that pressure and forces work on.
  FieldView<const Real> grad_p;
  FieldView<const Real> buoyancy;  ///< May be left out.
};

/// next = start + weight (the rate of x by convection and diffusion + source). `next` may be `start`, but not x.
struct ScalarStage {
  View<Real> x;
  View<const Real> f;
  View<const Real> source;  ///< May be left out.
  View<const Real> start;
  Real weight;
  View<Real> next;
};

struct ScalarLimits {
  Real rate = 0;      ///< The inverse of the stable step.
  Real buoyancy = 0;  ///< The largest.
};

/// The ghosts at the boundaries must be set, and the velocity is that of the last `update_viscosity`.
class FaceTerms {
 public:
  virtual ~FaceTerms() = default;

  /// With the dynamic model, gives each cell's eddy viscosity its constant.
  virtual void adjust_eddy_viscosity(FieldView<Real> u) = 0;
  /// Makes it a part of R until the next `update_viscosity`, and returns the energy that it takes.
  virtual Real add_upwinding(FieldView<Real> u, View<const Real> f) = 0;
  /// Integrals over the cells, before `add_upwinding`. The numerical one is all the work against Gc p.
  virtual EnergyRates energy_rates(const EnergyFields& fields) = 0;

  /// Finds what stays fixed through the stages that follow, and returns their source.
  virtual View<const Real> prepare_scalar(View<Real> x, View<const Real> f, View<const Real> source) = 0;
  virtual void evaluate(const ScalarStage& stage) = 0;
  /// `rates` is as for `Operators::fastest_rates`.
  virtual ScalarLimits scalar_limits(View<Real> x, View<const Real> f, FieldView<Real> rates) = 0;
  /// G and Gc of the differences in pressure that would balance the buoyancy. It sets the ghosts itself.
  virtual void find_buoyancy(View<Real> x, View<Real> faces, FieldView<Real> cells) = 0;
};

inline bool needs_face_terms(const FlowSettings& settings) {
  return settings.eddy_model == EddyModel::dynamic || settings.upwind > 0 || settings.has_budget || settings.scalar;
}

}  // namespace eddyline
