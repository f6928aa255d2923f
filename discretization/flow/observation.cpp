#include "discretization/flow/observation.hpp"

#include <algorithm>

namespace eddyline {

void sum_over_ranks(const Communicator& communicator, Observation& seen) {
  std::vector<Real*> places;
  const auto add = [&](Vec3& vector) { places.insert(places.end(), {&vector[0], &vector[1], &vector[2]}); };
  std::ranges::for_each(seen.forces, add);
  for (ProbeValue& probe : seen.probes) {
    add(probe.velocity);
    places.insert(places.end(), {&probe.pressure, &probe.scalar});
  }
  if (seen.phases) {
    for (PhaseIntegrals* phase : {&seen.phases->liquid, &seen.phases->gas}) {
      places.push_back(&phase->volume);
      add(phase->position);
      add(phase->velocity);
    }
    places.push_back(&seen.phases->interface_area);
  }
  if (std::optional<EnergyRates>& rates = seen.budget) {
    places.insert(places.end(), {&rates->viscous, &rates->subgrid, &rates->numerical, &rates->input});
  }
  for (ScalarExchange& part : seen.exchanges) places.insert(places.end(), {&part.area, &part.value, &part.flux});
  if (places.empty()) return;

  std::vector<Real> numbers(places.size());
  std::ranges::transform(places, numbers.begin(), [](const Real* place) { return *place; });
  communicator.sum(numbers);
  for (std::size_t i = 0; i < places.size(); ++i) *places[i] = numbers[i];
}

}  // namespace eddyline
