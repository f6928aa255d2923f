#pragma once

#include "core/memory/array.hpp"
#include "discretization/fields/clock.hpp"
#include "discretization/fields/field_registry.hpp"
#include "discretization/fields/layout.hpp"

namespace eddyline {

/// Which gradients of the pressure the steps carry along. That leaves each one Gc to apply, that of the correction.
enum class Carried { nothing, gradient, gradient_and_change };

/// What every step of an incompressible flow reads. Its fields are stored as `T`. Pressure is kept over the density,
/// or over that of the liquid, in m^2/s^2.
template <class T>
struct State final : Stateful {
  State(Device& device, const Layout& layout, Carried carried_gradients, FieldRegistry& registry)
      : u(device, layout.cells_and_ghosts, layout.dimension),
        f(device, layout.fluxes),
        pressures(device, layout.cells_and_ghosts, 2),
        carried(carried_gradients) {
    registry.add({.name = "velocity", .remap = Remap::by_mass, .is_output = true}, u);
    registry.add_component({"pressure"}, no_index, pressures, 0);
    registry.add_component({.name = "pressure_change", .is_optional = true}, no_index, pressures, 1);
    if (carried == Carried::nothing) return;
    grad_p = {device, layout.cells, layout.dimension};
    registry.add({.name = "pressure_gradient", .is_optional = true}, grad_p);
    if (carried == Carried::gradient) return;
    grad_p_change = {device, layout.cells, layout.dimension};
    registry.add({.name = "pressure_gradient_change", .is_optional = true}, grad_p_change);
  }

  /// In the middle of the last step.
  View<T> p() { return pressures.view().component(0); }
  View<const T> p() const { return pressures.view().component(0); }
  /// In the last projection.
  View<T> p_change() { return pressures.view().component(1); }

  void save(Snapshot& snapshot) const override {
    snapshot.numbers["clock"] = {static_cast<Real>(clock.step), clock.time, clock.dt, earlier_dt, nominal_dt, rate_age};
    snapshot.numbers["plausible_speed"] = {plausible_speed};
  }

  void restore(const Snapshot& snapshot) override {
    const std::vector<Real>& times = saved_entry(snapshot.numbers, "clock", 6);
    clock = {.step = static_cast<long>(times[0]), .time = times[1], .dt = times[2]};
    earlier_dt = times[3];
    nominal_dt = times[4];
    rate_age = times[5];
    plausible_speed = saved_entry(snapshot.numbers, "plausible_speed", 1)[0];
  }

  Clock clock;
  Real earlier_dt = 0;  ///< Of the step before the last.
  Real nominal_dt = 0;  ///< Of the last step.
  Real rate_age = 0;    ///< How long ago Adams-Bashforth's last R was taken; zero if there is none.
  /// The speed that the start, the boundaries and the sources can account for. A flow far beyond it has blown up.
  Real plausible_speed = 0;

  Field<T> u;
  Array<T> f;
  Field<T> pressures;  ///< Those two. Between the steps of one phase they have their ghosts.
  Carried carried;
  Field<T> grad_p;  ///< Gc p. Unless it is carried along, only `Equations::find_pressure_gradient` sets it.
  Field<T> grad_p_change;
};

}  // namespace eddyline
