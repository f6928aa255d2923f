#include "discretization/incompressible/state.hpp"

#include <fmt/core.h>

namespace eddyline {
namespace {

std::string component_name(std::string_view field, int axis) { return fmt::format("{}_{}", field, "xyz"[axis]); }
std::string correction_name(std::size_t number) { return fmt::format("pressure_correction_{}", number); }

}  // namespace

State::State(Device& device, const Layout& layout) {
  u = Field<Real>(device, layout.cells_and_ghosts, layout.dimension);
  f = Array<Real>(device, layout.fluxes);
  p = Array<Real>(device, layout.cells_and_ghosts);
  for (Field<Real>* field : {&grad_p, &grad_p_change, &rates}) *field = {device, layout.cells, layout.dimension};
}

Snapshot State::save_cells(Index cells) const {
  Snapshot snapshot;
  snapshot.numbers["clock"] = {static_cast<Real>(clock.step), clock.time, clock.dt, earlier_dt, nominal_dt, rate_age};
  snapshot.numbers["plausible_speed"] = {plausible_speed};

  const auto save_field = [&](std::string_view name, const Field<Real>& field) {
    for (int axis = 0; axis < field.components(); ++axis) {
      snapshot.cells[component_name(name, axis)] = field.download(axis, cells);
    }
  };
  save_field("velocity", u);
  save_field("pressure_gradient", grad_p);
  save_field("pressure_gradient_change", grad_p_change);
  if (rate_age > 0) save_field("last_rate", rates);
  snapshot.cells["pressure"] = p.download(0, cells);
  return snapshot;
}

void State::save_rest(const Operators& operators, Snapshot& snapshot) const {
  const std::vector<Real> fluxes = f.download();
  std::vector<Real>& saved_fluxes = snapshot.cell_faces["flux"];
  for (const Offset position : operators.flux_positions()) saved_fluxes.push_back(fluxes[position]);

  if (!corrections) return;
  SolutionHistory::Contents history = corrections->save();
  snapshot.numbers["pressure_corrections"] = history.numbers;
  for (std::size_t i = 0; i < history.solutions.size(); ++i) {
    snapshot.cells[correction_name(i)] = std::move(history.solutions[i]);
  }
}

void State::restore_cells(Index cells, const Snapshot& snapshot) {
  const std::vector<Real>& times = saved_entry(snapshot.numbers, "clock", 6);
  clock = {.step = static_cast<long>(times[0]), .time = times[1], .dt = times[2]};
  earlier_dt = times[3];
  nominal_dt = times[4];
  rate_age = times[5];
  plausible_speed = saved_entry(snapshot.numbers, "plausible_speed", 1)[0];

  const auto restore_field = [&](std::string_view name, Field<Real>& field) {
    for (int axis = 0; axis < field.components(); ++axis) {
      field.upload(axis, saved_entry(snapshot.cells, component_name(name, axis), cells));
    }
  };
  restore_field("velocity", u);
  restore_field("pressure_gradient", grad_p);
  restore_field("pressure_gradient_change", grad_p_change);
  if (rate_age > 0) restore_field("last_rate", rates);
  p.upload(saved_entry(snapshot.cells, "pressure", cells));
}

void State::restore(const Operators& operators, const Snapshot& snapshot) {
  const Index cells = operators.layout().cells;
  restore_cells(cells, snapshot);
  const std::vector<Offset> positions = operators.flux_positions();
  const std::vector<Real>& saved_fluxes = saved_entry(snapshot.cell_faces, "flux", positions.size());
  std::vector<Real> fluxes(f.size(), 0);
  for (std::size_t i = 0; i < positions.size(); ++i) fluxes[positions[i]] = saved_fluxes[i];
  f.upload(fluxes);

  if (!corrections) return;
  SolutionHistory::Contents history = corrections->save();
  history.numbers = saved_entry(snapshot.numbers, "pressure_corrections", history.numbers.size());
  for (std::size_t i = 0; i < history.solutions.size(); ++i) {
    history.solutions[i] = saved_entry(snapshot.cells, correction_name(i), cells);
  }
  corrections->restore(history);
}

}  // namespace eddyline
