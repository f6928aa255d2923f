#include "discretization/transport/scalar_transport.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "discretization/fields/cell_centres.hpp"
#include "discretization/fields/cell_values.hpp"
#include "discretization/fields/diagnosis.hpp"
#include "discretization/transport/scalar_updates.hpp"
#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline {
namespace {

/// An implicit stage costs about this many explicit ones.
constexpr int implicit_cost = 4;
/// The length of an implicit stage times a typical cell's rate of diffusion, as far as the number of stages allows.
constexpr Real stage_diffusion = 2;
constexpr int most_implicit_stages = 8;
constexpr Real solve_tolerance = 1e-5;

/// A smaller share of a cell would only make its implicit row ill-conditioned.
constexpr Real least_fluid_share = 1e-6;

std::vector<Real> inverse_shares(const Cells& cells) {
  std::vector<Real> inverses(cells.count());
  for (Index row = 0; row < cells.count(); ++row)
    inverses[row] = 1 / std::max(cells.fluid_share(row), least_fluid_share);
  return inverses;
}

}  // namespace

template <class T>
ScalarTransport<T>::Implicit::Implicit(const Cells& cells, Index cells_and_ghosts)
    : theta(cells.device(), cells_and_ghosts, 2),
      shift(cells.device(), cells.count()),
      diagonal(cells.device(), cells.count()),
      w(cells.device(), cells_and_ghosts),
      convected(cells.device(), cells_and_ghosts),
      solver(cells, cells_and_ghosts, 1) {
  if (cells.has_solids()) inverse_share = {cells.device(), converted<T>(inverse_shares(cells))};
}

template <class T>
ScalarTransport<T>::ScalarTransport(Geometry& geometry, OnePhaseMomentum<T>& momentum, const ScalarSettings& settings,
                                    State<T>& state, FieldRegistry& registry)
    : geometry_(geometry),
      cells_(geometry.cells()),
      boundaries_(geometry.boundaries()),
      wall_model_(momentum.wall_model()),
      terms_(momentum.make_scalar_terms(settings)),
      settings_(settings),
      state_(state),
      mass_(geometry.mass_matrix(Variable::scalar)),
      x_(cells_.device(), geometry.layout().cells_and_ghosts),
      mirror_(cells_.device(), x_.size()),
      rates_(cells_.device(), cells_.count(), 2),
      weights_(cells_.device(), converted<T>(fluid_weights(cells_))),
      walls_(upload_wall_faces(boundaries_)) {
  for (Array<T>& stage : stages_) stage = {cells_.device(), x_.size()};
  store_boundaries_and_source();
  registry.add({.name = "scalar", .is_output = true, .is_optional = true}, x_);
}

template <class T>
void ScalarTransport<T>::store_boundaries_and_source() {
  std::vector<Real> source = values_on_cells(cells_, settings_.source, "the scalar's source");
  for (Index row = 0; row < cells_.count(); ++row) source[row] *= cells_.fluid_share(row);
  std::vector<ScalarFace> faces;
  Real unsound = -1;
  for (const BoundaryFace& face : boundaries_.faces()) {
    const auto& [robin, value, flux] = boundaries_.condition_of(face).scalar;
    faces.push_back(
        {(1 - robin.alpha(face.distance)) / 2, value ? value(face.centre) : 0, flux ? flux(face.centre) : 0});
    source[face.cell] += faces.back().flux * face.area / cells_.volume_of(face.cell);
    if (!std::isfinite(faces.back().value + faces.back().flux)) unsound = face.boundary;
  }
  if (const auto boundary = static_cast<Index>(cells_.communicator().max(unsound + 1)); boundary > 0) {
    throw InputError({},
                     fmt::format("the scalar or its flux is not finite on '{}'", boundaries_.names()[boundary - 1]));
  }
  for (Index row = 0; row < cells_.count(); ++row) {
    if (source[row] == 0) continue;
    const Real width = std::pow(cells_.volume_of(row), 1.0 / cells_.dimension());
    heating_rate_ = std::max(heating_rate_, norm(settings_.buoyancy) * std::abs(source[row]) / width);
    const Real rate = source[row] / std::max(cells_.fluid_share(row), least_fluid_share);
    fastest_gain_ = std::max(fastest_gain_, rate);
    fastest_loss_ = std::max(fastest_loss_, -rate);
  }
  fastest_gain_ = cells_.communicator().max(fastest_gain_);
  fastest_loss_ = cells_.communicator().max(fastest_loss_);
  heating_rate_ = std::cbrt(cells_.communicator().max(heating_rate_));
  faces_ = {cells_.device(), faces};
  if (std::ranges::count(source, 0) < cells_.count()) source_ = {cells_.device(), converted<T>(source)};
}

template <class T>
ScalarBoundaryView ScalarTransport<T>::boundary() const {
  return {wall_model_.view(walls_), faces_.view(), settings_.diffusivity, settings_.turbulent_prandtl};
}

template <class T>
void ScalarTransport<T>::start() {
  const ScalarFunction initial = settings_.initial ? settings_.initial : Formula(settings_.reference, {});
  CellCentres(cells_).evaluate({cells_.device(), initial}, "the initial scalar", FieldView<T>{x_.data()});
}

template <class T>
void ScalarTransport<T>::restore(const Snapshot& snapshot) {
  if (!snapshot.cells.contains("scalar")) start();
}

template <class T>
void ScalarTransport<T>::set_ghosts(View<T> x) const {
  launch(cells_.device(), boundaries_.all(), SetScalarGhosts<T>{boundary(), x});
}

/// The second-order SSP Runge-Kutta method: n + 1 Euler stages of length span / n, and a mean with the start.
template <class T>
void ScalarTransport<T>::take_half_step() {
  const NamedRange range("scalar");
  const Real span = state_.clock.dt / 2;
  const T mean = static_cast<float>(mean_);  // With few digits, it leaves round bounds exact.
  ScalarCoefficients<T> coefficients{state_.f.view(), mirror_.view(), rates_.view()};
  launch(cells_.device(), boundaries_.all(), SetScalarMirrors<T>{boundary(), mirror_.view()});
  set_ghosts(values());
  ScalarSurvey survey = terms_->survey(coefficients, values(), mean);
  cells_.communicator().combine(survey.values, 0);
  const auto [explicit_rate, upwind_rate, above, below] = survey.values;

  const int n = plan_stages(span, explicit_rate, coefficients);
  ScalarStage<T> stage{.next = values()};
  stage.has_slopes = upwind_rate > 0;
  stage.source = terms_->corrected_source(values(), source_.view());
  stage.mean = mean;
  Real surplus = 0;
  for (int i = 0; i <= n; ++i) {
    stage.x = stage.w = stage.convected = stage.next;
    if (i > 0) set_ghosts(stage.x);
    if (stage.has_slopes) terms_->reconstruct(coefficients, stage.x);
    if (coefficients.theta) solve(coefficients, std::abs(mean) + above + below, stage);
    stage.next = stages_[i % 2].view();
    surplus += terms_->evaluate(coefficients, stage);
    if (mass_ && !coefficients.theta) mass_->solve_change(FieldView<T>{stage.x.data}, FieldView<T>{stage.next.data});
  }
  const T share = T(n) / T(n + 1);  // It and 1 - share sum to exactly one, so that their rounding adds nothing.
  launch(cells_.device(), cells_.rows(), Axpy<T>{{1 - share, values()}, {share, stage.next}, values()});
  redistribute(surplus * n / (n + 1), mean - below - span * fastest_loss_, mean + above + span * fastest_gain_);
}

/// Two stages keep convection explicit in all the cells whose flow the step resolves.
template <class T>
int ScalarTransport<T>::plan_stages(Real span, Real explicit_rate, ScalarCoefficients<T>& coefficients) {
  const Real all = std::max(1.0, std::ceil(span * explicit_rate));
  const Real bulk =
      std::clamp<Real>(std::ceil(span * limits_.typical_diffusion() / stage_diffusion), 2, most_implicit_stages);
  const bool is_explicit = all + 1 <= implicit_cost * (bulk + 1);
  const int count = static_cast<int>(is_explicit ? all : bulk);
  coefficients.step = T(span / count);
  if (is_explicit) return count;

  if (!implicit_) implicit_.emplace(cells_, static_cast<Index>(x_.size()));
  launch(cells_.device(), cells_.rows(),
         ChooseImplicitShares<T>{coefficients.step, implicit_->inverse_share.view(), rates_.view(),
                                 implicit_->theta.view(), implicit_->shift.view(), implicit_->diagonal.view()});
  geometry_.exchange_halo(FieldView<T>{implicit_->theta.view().data}, CoarseFine::neighbour);
  coefficients.theta = implicit_->theta.view();
  coefficients.inverse_share = implicit_->inverse_share.view();
  return count;
}

/// (w - x) / (theta step) = R(w, convected)
template <class T>
void ScalarTransport<T>::solve(const ScalarCoefficients<T>& coefficients, Real size, ScalarStage<T>& stage) {
  Implicit& implicit = *implicit_;
  ScalarCoefficients<T> all_explicit = coefficients;
  all_explicit.theta = {};
  stage.next = implicit.w.view();
  terms_->evaluate(all_explicit, stage);
  const ScalarResidual<T> first{coefficients.step, stage.x, stage.next, implicit.diagonal.view(),
                                implicit.solver.residual().component(0)};
  const Real residual = std::sqrt(reduce(cells_.device(), cells_.communicator(), cells_.rows(), first).sum(0));

  const View<const T> theta = implicit.theta.view().component(0);
  const ImplicitProduct<T> matrix{coefficients.flux, theta, implicit.shift.view(), implicit.diagonal.view()};
  const auto multiply = [&](const ImplicitProduct<T>& product) {
    launch(cells_.device(), boundaries_.all(), SetScalarGhosts<float>{boundary(), product.r.component(0), 0});
    return terms_->multiply(coefficients, product);
  };
  if (!implicit.solver.solve(matrix, solve_tolerance * residual + 1e-14 * size, multiply)) {
    throw ComputationError("the implicit solve of the scalar failed in " + step_text(state_.clock),
                           "try a shorter step");
  }
  stage.w = implicit.w.view();
  stage.convected = implicit.convected.view();
  launch(cells_.device(), cells_.rows(),
         CorrectScalar<T>{stage.x, implicit.solver.solution().component(0), theta, stage.w, stage.convected});
  set_ghosts(stage.w);
  set_ghosts(stage.convected);
}

template <class T>
void ScalarTransport<T>::redistribute(Real surplus, Real lowest, Real highest) {
  RedistributeScalar<T> kernel{T(lowest), T(highest), 0, weights_.view(), values()};
  Totals<2> totals = reduce(cells_.device(), cells_.rows(), kernel);
  totals.add(0, surplus / cells_.total_volume());
  cells_.communicator().sum(totals.values);
  const auto [gained, room] = totals.values;
  if (!std::isfinite(gained + room)) {
    throw ComputationError("the scalar blew up in " + step_text(state_.clock) + ": it is not finite in " +
                               to_string(largest(cells_, converted<Real>(x_.download(0, cells_.count()))).cell),
                           "try a shorter step");
  }
  if (room == 0 || gained == 0) return;
  const Real most = 1 / (highest - lowest);
  kernel.factor = T(std::clamp(-gained / room, -most, most));
  reduce(cells_.device(), cells_.rows(), kernel);
}

template <class T>
Real ScalarTransport<T>::find_rates(FieldView<T> rates) {
  set_ghosts(values());
  return terms_->limits(values(), rates).rate;
}

template <class T>
Real ScalarTransport<T>::longest_step() const {
  return 1 / std::max(limits_.rate, limits_.typical_diffusion() / (2 * most_implicit_stages * stage_diffusion));
}

template <class T>
void ScalarTransport<T>::add_totals(DeferredTotals& totals) {
  set_ghosts(values());
  limits_ = terms_->limits(values(), {});
  mean_ = reduce(cells_.device(), cells_.rows(), Dot<T>{weights_.view(), values()}).sum(0);
  for (Real* sum : {&mean_, &limits_.cells, &limits_.diffusion_time}) totals.sum(*sum);
  for (Real* maximum : {&limits_.rate, &limits_.buoyancy}) totals.maximum(*maximum);
}

template <class T>
Totals<3> ScalarTransport<T>::exchange_on(Index number) {
  return reduce(cells_.device(), boundaries_.faces_of(number), SumExchange<T>{boundary(), values()});
}

template class ScalarTransport<float>;
template class ScalarTransport<double>;

}  // namespace eddyline
