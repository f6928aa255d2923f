#include "discretization/time/implicit_scheme.hpp"

#include <algorithm>
#include <cmath>

#include "core/named_range.hpp"
#include "discretization/fields/cell_values.hpp"
#include "discretization/fields/diagnosis.hpp"
#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline {
namespace {

/// Beyond this Courant number a cell blends in upwind differences, which keeps the matrix close to its diagonal.
constexpr Real central_courant = 2;
/// Of the momentum's residual, against the change of the velocity in half a step.
constexpr Real momentum_tolerance = 1e-3;
/// After a step this many times shorter, an extrapolation would only amplify that step's errors.
constexpr Real longest_extrapolation = 4;

}  // namespace

template <class T>
ImplicitScheme<T>::ImplicitScheme(Equations<T>& equations, OnePhaseMomentum<T>& momentum, Projection<T>& projection,
                                  Field<T>& scratch)
    : equations_(equations),
      momentum_(momentum),
      projection_(projection),
      s_(equations.state),
      scratch_(scratch),
      history_(equations.cells),
      earlier_u_(equations.cells.device(), equations.cells.count(), equations.cells.dimension()),
      earlier_f_(equations.cells.device(), s_.f.size()),
      w_(equations.make_velocity()),
      theta_(equations.cells.device(), equations.cells.count()),
      upwind_(equations.cells.device(), s_.pressures.size()),
      shift_(equations.cells.device(), equations.cells.count()),
      diagonal_(equations.cells.device(), equations.cells.count()),
      volumes_(equations.cells.device(), converted<float>(fluid_weights(equations.cells))),
      solver_(equations.cells, static_cast<Index>(s_.pressures.size()), equations.cells.dimension()) {
  if (equations.mass) inertia_ = {equations.cells.device(), equations.cells.count(), equations.cells.dimension()};
  history_.add({"earlier_velocity"}, earlier_u_);
  history_.add({"midpoint_velocity"}, w_);
  history_.add({"upwind_share"}, upwind_);
}

template <class T>
StepTally ImplicitScheme<T>::advance(const Clock& begin, Real tau, bool continues) {
  const Cells& cells = equations_.cells;
  const Real dt = s_.clock.dt;
  const Real r = continues && dt <= longest_extrapolation * begin.dt ? dt / begin.dt : 0;
  const RhieChow rhie_chow(dt, tau);
  const Range faces{0, static_cast<Index>(s_.f.size())};
  const View<T> flux = projection_.spare_flux();

  // f_m = f + r (f - f_old) / 2
  launch(cells.device(), faces, Axpy<T>{{T(1 + r / 2), s_.f.view()}, {T(-r / 2), earlier_f_.view()}, flux});
  launch(cells.device(), faces, Axpy<T>{{1, s_.f.view()}, {}, earlier_f_.view()});
  momentum_.complete_terms(s_.f.view());
  projection_.keep_flux_difference(rhie_chow);
  extrapolate_pressure(r);

  // M (w - origin) / (theta dt) = R(w, f_m) + sources - Gc p
  // The boundaries have the w that leads the stiffest cells to the boundaries' own velocity at the end of the step.
  const Real lag = r / 16;
  equations_.boundaries.set_midpoint({begin.time - begin.dt, begin.time, s_.clock.time},
                                     {lag, 7.0 / 16 - lag, 9.0 / 16});
  equations_.sources.set_time(begin.time + dt / 2);
  solve_momentum(r, flux);

  // u* = u + (w - origin) / theta
  const EndImplicitStep<T> end{
      step_view(r),    solver_.solution(), T(rhie_chow.theta), s_.grad_p.view(), equations_.sources.balanced_in_cells(),
      volumes_.view(), scratch_.view()};
  const auto [size, change, surprise] = reduce(cells.device(), cells.communicator(), cells.rows(), end).values;
  if (equations_.mass) {
    const Real held_back = rhie_chow.theta;
    equations_.mass->template solve<T>(
        {{{{held_back, s_.grad_p.view()}, {-held_back, equations_.sources.balanced_in_cells()}}}}, scratch_.view());
  }

  equations_.set_time(s_.clock.time);
  StepTally tally{.momentum_iterations = solver_.iterations()};
  projection_.project(scratch_.view(), dt, rhie_chow, tally);

  // The correction is u'' dt (dt + dt_old) / 4. In a wave both quotients are its frequency; each fails at its own
  // zeros.
  const Real curvature = r > 0 ? 4 * std::sqrt(surprise) / (dt * (dt + begin.dt)) : 0;
  frequency_ =
      curvature > 0 ? std::min(std::sqrt(curvature / std::sqrt(size)), curvature * dt / (2 * std::sqrt(change))) : 0;
  s_.rate_age = 0;
  return tally;
}

/// By half of its last change. The whole of it would let the energy grow, and none would dissipate it.
template <class T>
void ImplicitScheme<T>::extrapolate_pressure(Real r) {
  const Cells& cells = equations_.cells;
  const auto add = [&](View<const T> change, View<T> x) {
    if (r > 0) launch(cells.device(), cells.rows(), Axpy<T>{{1, x}, {T(0.5 * std::min(1.0, r)), change}, x});
  };
  add(s_.p_change(), s_.p());
  if (s_.carried == Carried::nothing) return equations_.find_pressure_gradient();
  equations_.operators->set_pressure_ghosts({s_.p().data});
  for (int i = 0; i < cells.dimension(); ++i) add(s_.grad_p_change.view().component(i), s_.grad_p.view().component(i));
}

template <class T>
ImplicitStepView<T> ImplicitScheme<T>::step_view(Real r) {
  return {T(s_.clock.dt), T(r), theta_.view(), s_.u.view(), earlier_u_.view(), w_.view()};
}

template <class T>
void ImplicitScheme<T>::solve_momentum(Real r, View<const T> flux) {
  const NamedRange range("momentum");
  const Cells& cells = equations_.cells;
  Sources<T>& sources = equations_.sources;

  momentum_.spectral_radii(s_.u.view(), flux, {1, 1, false}, scratch_.view());
  launch(cells.device(), cells.rows(),
         BeginImplicitStep<T>{T(s_.clock.dt), T(r), T(central_courant), scratch_.view(), sources.drag(), s_.u.view(),
                              earlier_u_.view(), theta_.view(), upwind_.view(), shift_.view(), diagonal_.view(),
                              w_.view()});
  equations_.geometry->exchange_halo(FieldView<T>{upwind_.data()}, CoarseFine::neighbour);

  momentum_.evaluate({.u = w_.view(),
                      .flux = flux,
                      .upwind = upwind_.view(),
                      .divergence = {1},
                      .force = sources.explicit_force(),
                      .terms = {{{-1, s_.grad_p.view()}, {1, sources.balanced_in_cells()}}},
                      .rate_weight = 1,
                      .next = scratch_.view()});
  MassMatrix* const mass = equations_.mass.get();
  if (const Real rate = r / s_.clock.dt; mass != nullptr)
    mass->multiply(FieldSum<T>{{{{-rate, s_.u.view()}, {rate, earlier_u_.view()}}}}, 1, scratch_.view());
  const ImplicitResidual<T> first{step_view(r), sources.drag(), diagonal_.view(), scratch_.view(), solver_.residual()};
  const auto [residual, change, size] = reduce(cells.device(), cells.communicator(), cells.rows(), first).values;

  const Real target = momentum_tolerance * std::sqrt(std::max(residual, change)) + 1e-11 * std::sqrt(size);
  const ImplicitProduct<T> matrix{.flux = flux,
                                  .upwind = upwind_.view(),
                                  .shift = shift_.view(),
                                  .diagonal = diagonal_.view(),
                                  .inertia = inertia_.view()};
  const auto multiply = [&](const ImplicitProduct<T>& product) {
    if (mass != nullptr) mass->multiply(FieldSum<float, T>{{{{1, product.r}}}, product.shift}, 0, inertia_.view());
    return momentum_.multiply(product);
  };
  if (solver_.solve(matrix, target, multiply)) return;
  if (solver_.iterations() <= ConjugateResidual::most_iterations) throw blow_up(cells, s_.clock, w_.view());
  throw ComputationError("the implicit momentum solve did not converge in " + step_text(s_.clock),
                         "take a shorter step, or raise time.percentile");
}

template <class T>
void ImplicitScheme<T>::save(Snapshot& snapshot) const {
  history_.save(snapshot);
  save_fluxes(*equations_.geometry, earlier_f_, "earlier_flux", snapshot);
  snapshot.numbers["flow_frequency"] = {frequency_};
}

template <class T>
void ImplicitScheme<T>::restore(const Snapshot& snapshot) {
  history_.restore(snapshot);
  restore_fluxes(*equations_.geometry, snapshot, "earlier_flux", earlier_f_);
  frequency_ = saved_entry(snapshot.numbers, "flow_frequency", 1)[0];
  equations_.geometry->exchange_halo(FieldView<T>{upwind_.data()}, CoarseFine::neighbour);
}

template class ImplicitScheme<float>;
template class ImplicitScheme<double>;

}  // namespace eddyline
