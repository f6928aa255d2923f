/// The linearly implicit midpoint rule, with one pressure solve a step. It convects with the flux extrapolated to the
/// middle of the step, so the velocity w of that time follows from one linear system. Every call is collective.
#pragma once

#include "discretization/operators/conjugate_residual.hpp"
#include "discretization/time/equations.hpp"
#include "discretization/time/implicit_kernels.hpp"
#include "discretization/time/projection.hpp"

namespace eddyline {

template <class T>
class ImplicitScheme final : public Stateful {
 public:
  /// `scratch` is a vector of cells that holds nothing from one step to the next.
  ImplicitScheme(Equations<T>& equations, OnePhaseMomentum<T>& momentum, Projection<T>& projection, Field<T>& scratch);

  /// As `Integrator::advance`. `continues` says whether it took the step before too.
  StepTally advance(const Clock& begin, Real tau, bool continues);

  /// w of the last step. Stiff cells ring about it, so the terms that are taken explicitly are stable only from this.
  FieldView<T> midpoint_velocity() { return w_.view(); }
  /// The share of upwind differences that the last step gave each cell.
  View<const T> upwind() const { return upwind_.view(); }
  /// The angular frequency at which the flow as a whole changed in the last step; zero if that was its first.
  Real frequency() const { return frequency_; }

  void save(Snapshot& snapshot) const override;
  void restore(const Snapshot& snapshot) override;

 private:
  void extrapolate_pressure(Real r);
  /// Leaves the correction of w in the solver.
  void solve_momentum(Real r, View<const T> flux);
  ImplicitStepView<T> step_view(Real r);

  Equations<T>& equations_;
  OnePhaseMomentum<T>& momentum_;
  Projection<T>& projection_;
  State<T>& s_;
  Field<T>& scratch_;
  FieldRegistry history_;
  Field<T> earlier_u_;
  Array<T> earlier_f_;
  Field<T> w_;
  Array<T> theta_;
  Array<T> upwind_;
  Array<T> shift_;
  Array<float> diagonal_;
  Array<float> volumes_;
  Field<float> inertia_;  ///< With a mass matrix: see `ImplicitProduct`.
  ConjugateResidual solver_;
  Real frequency_ = 0;
};

}  // namespace eddyline
