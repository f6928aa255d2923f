#include "drivers/simulation/monitors.hpp"

namespace eddyline {

Monitors::Monitors(const Problem& problem) : problem_(problem), has_outflow_(problem.has_outflow()) {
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
  for (const Force& force : problem.definition.forces) {
    columns.push_back({force.name.text + ".cd"});
    columns.push_back({force.name.text + ".cl"});
  }
  for (const auto& of_force : problem.force_boundaries)
    boundaries_.insert(boundaries_.end(), of_force.begin(), of_force.end());
  for (const Probe& probe : problem.definition.probes) {
    for (int axis = 0; axis < problem.grid->dimension(); ++axis)
      columns.push_back({probe.name.text + "." + "uvw"[axis]});
    columns.push_back({probe.name.text + ".p"});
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
  auto part = seen.forces.begin();
  for (int i = 0; const Force& force : problem_.definition.forces) {
    Vec3 F{};
    for (const auto end = part + std::ssize(problem_.force_boundaries[i++]); part != end; ++part) F += *part;
    const Real reference = square(force.velocity) * force.area / 2;  // c = F / (U^2 A / 2)
    values.push_back(dot(F, force.drag_direction) / reference);
    values.push_back(dot(F, force.lift_direction) / reference);
  }

  for (const ProbeValue& probe : seen.probes) {
    for (int axis = 0; axis < problem_.grid->dimension(); ++axis) values.push_back(probe.velocity[axis]);
    values.push_back(probe.pressure);
  }
}

}  // namespace eddyline
