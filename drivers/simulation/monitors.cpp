#include "drivers/simulation/monitors.hpp"

namespace eddyline {
namespace {

/// A magnetic field can drive a plane flow across its plane.
int velocity_components(const Problem& problem) {
  const std::optional<GasSettings>& gas = problem.settings.compressible;
  return gas && gas->is_magnetic() ? 3 : problem.grid->dimension();
}

}  // namespace

Monitors::Monitors(const Problem& problem)
    : problem_(problem), has_outflow_(has_outflow(problem.settings.boundaries) && !problem.settings.compressible) {
  std::vector<Readings::Column>& columns = readings_.columns;
  columns = {{"step", true}, {"time"}, {"dt"}, {"kinetic_energy"}, {"divergence"}, {"pressure_iterations", true}};
  if (has_outflow_) columns.push_back({"backflow"});
  if (problem.adaptation) columns.push_back({"cells", true});
  if (problem.settings.phases) {
    columns.insert(columns.end(), {{"liquid_volume"}, {"interface_area"}});
    for (const std::string phase : {"liquid_", "gas_"}) {
      for (int axis = 0; axis < problem.grid->dimension(); ++axis) columns.push_back({phase + "xyz"[axis]});
      for (int axis = 0; axis < problem.grid->dimension(); ++axis) columns.push_back({phase + "uvw"[axis]});
    }
  }
  const FlowSettings& settings = problem.settings;
  if (settings.compressible) {
    columns.push_back({"mass"});
    for (int axis = 0; axis < velocity_components(problem); ++axis)
      columns.push_back({std::string("momentum_") + "xyz"[axis]});
    columns.insert(columns.end(), {{"total_energy"}, {"troubled"}});
    if (settings.compressible->is_magnetic()) columns.push_back({"magnetic_energy"});
  }
  if (settings.bulk_velocity) columns.insert(columns.end(), {{"bulk_velocity"}, {"driving_force"}});
  if (settings.has_budget) {
    columns.insert(columns.end(),
                   {{"viscous_dissipation"}, {"subgrid_dissipation"}, {"numerical_dissipation"}, {"power_input"}});
  }
  if (settings.scalar) columns.push_back({"scalar"});
  for (std::size_t i = 0; i < settings.boundaries.size(); ++i) {
    if (!settings.boundaries[i].options.drives_scalar()) continue;
    for (const char* ending : {".scalar", ".scalar_flux"}) columns.push_back({problem.boundary_names[i] + ending});
  }
  for (const Force& force : problem.definition.forces) {
    columns.push_back({force.name.text + ".cd"});
    columns.push_back({force.name.text + ".cl"});
  }
  for (const auto& of_force : problem.force_boundaries)
    boundaries_.insert(boundaries_.end(), of_force.begin(), of_force.end());
  for (const Probe& probe : problem.definition.probes) {
    for (int axis = 0; axis < velocity_components(problem); ++axis)
      columns.push_back({probe.name.text + "." + "uvw"[axis]});
    columns.push_back({probe.name.text + ".p"});
    if (settings.scalar) columns.push_back({probe.name.text + ".T"});
    if (settings.compressible) columns.push_back({probe.name.text + ".density"});
  }
}

void Monitors::read(Flow& flow, const StepReport& report) {
  const Clock clock = flow.clock();
  std::vector<Real>& values = readings_.values;
  values = {static_cast<Real>(clock.step), clock.time,        clock.dt,
            report.kinetic_energy,         report.divergence, static_cast<Real>(report.pressure_iterations)};
  if (has_outflow_) values.push_back(report.backflow);

  const Observation seen = flow.observe(boundaries_);
  if (problem_.adaptation) values.push_back(static_cast<Real>(problem_.grid->cell_count()));
  if (seen.phases) {
    values.insert(values.end(), {seen.phases->liquid.volume, seen.phases->interface_area});
    for (const PhaseIntegrals& phase : {seen.phases->liquid, seen.phases->gas}) {
      for (const Vec3& integral : {phase.position, phase.velocity}) {
        for (int axis = 0; axis < problem_.grid->dimension(); ++axis)
          values.push_back(phase.volume > 0 ? integral[axis] / phase.volume : 0);
      }
    }
  }
  const FlowSettings& settings = problem_.settings;
  if (const std::optional<GasObservation>& gas = seen.gas) {
    values.push_back(gas->mass);
    values.insert(values.end(), gas->momentum.component, gas->momentum.component + velocity_components(problem_));
    values.insert(values.end(), {gas->total_energy, gas->troubled_share});
    if (settings.compressible->is_magnetic()) values.push_back(gas->magnetic_energy);
  }
  if (settings.bulk_velocity) values.insert(values.end(), {seen.bulk_velocity, seen.driving_force});
  if (const std::optional<EnergyRates>& rates = seen.budget) {
    values.insert(values.end(), {rates->viscous, rates->subgrid, rates->numerical, rates->input});
  }
  if (settings.scalar) values.push_back(seen.mean_scalar);
  for (const auto& [area, value, flux] : seen.exchanges) values.insert(values.end(), {value / area, flux / area});
  auto part = seen.forces.begin();
  for (int i = 0; const Force& force : problem_.definition.forces) {
    Vec3 F{};
    for (const auto end = part + std::ssize(problem_.force_boundaries[i++]); part != end; ++part) F += *part;
    const Real reference = square(force.velocity) * force.area / 2;  // c = F / (U^2 A / 2)
    values.push_back(dot(F, force.drag_direction) / reference);
    values.push_back(dot(F, force.lift_direction) / reference);
  }

  for (const ProbeValue& probe : seen.probes) {
    for (int axis = 0; axis < velocity_components(problem_); ++axis) values.push_back(probe.velocity[axis]);
    values.push_back(probe.pressure);
    if (settings.scalar || settings.compressible) values.push_back(probe.scalar);
  }
}

}  // namespace eddyline
