#include "discretization/physics/incompressible/incompressible_flow.hpp"

#include <algorithm>
#include <cmath>

#include "core/named_range.hpp"
#include "discretization/fields/cell_centres.hpp"
#include "discretization/fields/cell_values.hpp"
#include "discretization/monitors/statistics/results.hpp"
#include "discretization/physics/fractional_step.hpp"
#include "discretization/sources/buoyancy.hpp"
#include "discretization/time/time_stepper.hpp"

namespace eddyline {
namespace {

template <class T>
class IncompressibleFlow final : public FractionalStep<T> {
  using Base = FractionalStep<T>;
  using Base::equations_;
  using Base::projection_;
  using Base::radii_;
  using Base::settings_;

 public:
  IncompressibleFlow(Discretization<T> discretization, const FlowSettings& settings)
      : Base(std::move(discretization), settings, 1),
        s_(equations_.state),
        momentum_(dynamic_cast<OnePhaseMomentum<T>&>(*equations_.momentum)),
        stepper_(settings.time, settings.convection.upwind, settings.pressure.damping_time, equations_, momentum_,
                 projection_) {
    this->weights_ = stepper_.weights();
    if (const std::optional<ScalarSettings>& scalar = settings.scalar) {
      scalar_ = std::make_unique<ScalarTransport<T>>(*equations_.geometry, momentum_, *scalar, s_, equations_.registry);
      if (norm(scalar->buoyancy) > 0)
        equations_.sources.add(std::make_unique<Buoyancy<T>>(*equations_.geometry, *scalar, *scalar_));
    }
    Observed<T> flow = this->observed(scalar_.get());
    flow.momentum = &momentum_;
    flow.upwind = [this] { return stepper_.upwind(); };
    this->monitors_ = make_monitors(settings.monitors, flow);
    results_ = std::make_unique<FlowResults<T>>(flow, settings.statistics, settings.lines);
    equations_.registry.add_derived([this](FlowFields& fields) { results_->add_outputs(fields); });
  }

  StepReport start() override {
    has_derived_gradient_ = false;
    results_->forget_present();
    const CellCentres centres(equations_.cells);
    settings_.initial.store(centres, {}, s_.u.view());
    equations_.set_time(0);
    if (scalar_) scalar_->start();
    equations_.sources.begin_step();
    StepTally tally = project_and_find_pressure();
    const StartWith start_with = [&](const Vec3& shift) {
      settings_.initial.store(centres, shift, s_.u.view());
      tally = project_and_find_pressure();
    };
    equations_.sources.adjust_start(start_with);
    return this->conclude(tally);
  }

  /// Strang splitting of the scalar around the time scheme's stages and projections.
  StepReport advance(const TimeStep& step) override {
    const NamedRange range("step");
    has_derived_gradient_ = false;
    results_->sample(step.dt);
    const Clock begin = this->begin_step(step);

    if (scalar_) scalar_->take_half_step();  // T += dt / 2 (D - C(f)) T
    equations_.sources.begin_step();         // b, from T
    projection_.follow_force(stepper_.spare_velocity().view());
    const StepTally tally = stepper_.advance(begin, radii_);  // u += dt (R + b - Gc p),   M f = 0
    if (scalar_) scalar_->take_half_step();                   // T, with the new f
    return this->end_step(begin, tally);                      // nu_t and the stable step, from u
  }

  Snapshot save_numbers() override {
    Snapshot snapshot = Base::save_numbers();
    stepper_.save_choice(snapshot);
    return snapshot;
  }

  Snapshot save() override {
    Snapshot snapshot = Base::save();
    if (scalar_) snapshot.cells["fluid_weights"] = fluid_weights(equations_.cells);  // For a start on another grid.
    stepper_.save(snapshot);
    results_->save(snapshot);
    return snapshot;
  }

  /// The next step only extrapolates with the change of the pressure.
  void trim_state() override {
    equations_.pressure_solver->forget_solutions();
    if constexpr (std::is_same_v<T, Real>) {
      const Cells& cells = equations_.cells;
      Array<float> rounded(cells.device(), cells.count());
      launch(cells.device(), cells.rows(), Convert<T, float>{s_.p_change(), rounded.view()});
      launch(cells.device(), cells.rows(), Convert<float, T>{rounded.view(), s_.p_change()});
    }
    derive_pressure_gradients();
  }

  Real stable_step() override { return 1 / std::max(radii_.weighted, wave_frequency()); }

  Real longest_fixed_step() override {
    return stepper_.may_be_implicit()
               ? std::max(stable_step(), std::min(4 * stepper_.bulk_step(radii_), 1 / wave_frequency()))
               : stable_step();
  }

  std::string describe_scheme(Real dt) override { return stepper_.describe(radii_, dt); }

  FlowFields fields_of(const std::vector<Index>& rows) override {
    const Selection selection(equations_.cells, rows);
    FlowFields fields{{equations_.registry.download("velocity", selection)}};
    if (scalar_) fields.arrays.push_back(equations_.registry.download("scalar", selection));
    this->add_outputs(selection, fields);
    return fields;
  }

  WallFields wall_fields() override { return results_->wall_fields(); }
  std::vector<WallResolution> wall_resolution() override { return results_->wall_resolution(); }
  std::vector<FlowProfile> profiles() override { return results_->profiles(); }
  std::optional<TimeSpan> averaged_span() const override { return results_->averaged_span(); }

 private:
  ScalarLimits scalar_limits() const { return scalar_ ? scalar_->limits() : ScalarLimits{}; }
  Real wave_frequency() const { return wave_phase * scalar_limits().rate; }

  /// M f = 0, and then M G p = M (Gamma R + b).
  StepTally project_and_find_pressure() {
    StepTally tally;
    projection_.project_start(tally);
    momentum_.update_viscosity(s_.u.view());
    Field<T>& rate = stepper_.spare_velocity();
    momentum_.evaluate({.u = s_.u.view(),
                        .flux = s_.f.view(),
                        .force = equations_.sources.explicit_force(),
                        .rate_weight = 1,
                        .next = rate.view()});
    if (equations_.mass) equations_.mass->solve_change({}, rate.view());
    equations_.operators->interpolate(1, rate.view(), BoundaryValues::zero, 0, projection_.spare_flux());
    projection_.add_balanced_force(1, projection_.spare_flux());
    projection_.find_pressure(rate.view(), tally);
    return tally;
  }

  /// Where the steps carry them along, they gather their round-off.
  void derive_pressure_gradients() {
    equations_.follow_pressure();
    if (s_.carried == Carried::gradient_and_change)
      equations_.operators->cell_gradient(s_.p_change(), s_.grad_p_change.view());
    has_derived_gradient_ = true;
  }

  std::vector<std::string_view> unsaved_fields() const override {
    if (has_derived_gradient_) return {"pressure_gradient", "pressure_gradient_change"};
    return {};
  }

  void resume(const Snapshot& snapshot, typename Base::Origin origin) override {
    has_derived_gradient_ = false;
    if (origin == Base::Origin::other_grid) projection_.rebuild_flux();
    if (origin == Base::Origin::other_grid || !snapshot.cells.contains("pressure_gradient_x")) {
      derive_pressure_gradients();
    } else {
      equations_.operators->set_pressure_ghosts(s_.pressures.view());
    }
    if (scalar_ && origin == Base::Origin::same_grid) scalar_->restore(snapshot);
    stepper_.restore(snapshot);
    results_->restore(snapshot);
  }

  void look_ahead(DeferredTotals& totals) override {
    radii_ = momentum_.update_terms(s_.u.view(), stepper_.lagged_velocity(), s_.f.view(),
                                    stepper_.fastest_lagged_rate(), this->weights_);
    if (scalar_) scalar_->add_totals(totals);
  }

  Real longest_step() override { return stepper_.longest_step(radii_, scalar_ ? scalar_->longest_step() : INFINITY); }

  Real find_rates(FieldView<T> rates) override {
    return scalar_limits().rate > radii_.weighted ? scalar_->find_rates(rates) : Base::find_rates(rates);
  }

  ForcingScales forcing_scales() const override {
    ForcingScales scales = Base::forcing_scales();
    scales.acceleration += scalar_limits().buoyancy;
    return scales;
  }

  Real courant_number() const override { return stepper_.courant_number(); }

  Real starting_rate() const override { return std::max(radii_.weighted, scalar_ ? scalar_->heating_rate() : 0); }

  State<T>& s_;
  OnePhaseMomentum<T>& momentum_;
  TimeStepper<T> stepper_;
  std::unique_ptr<ScalarTransport<T>> scalar_;
  std::unique_ptr<FlowResults<T>> results_;
  bool has_derived_gradient_ = false;
};

}  // namespace

template <class T>
std::unique_ptr<Flow> make_incompressible_flow(Discretization<T> discretization, const FlowSettings& settings) {
  return std::make_unique<IncompressibleFlow<T>>(std::move(discretization), settings);
}

template std::unique_ptr<Flow> make_incompressible_flow(Discretization<float>, const FlowSettings&);
template std::unique_ptr<Flow> make_incompressible_flow(Discretization<double>, const FlowSettings&);

}  // namespace eddyline
