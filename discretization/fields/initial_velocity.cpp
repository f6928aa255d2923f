#include "discretization/fields/initial_velocity.hpp"

#include "discretization/fields/cell_values.hpp"
#include "discretization/input/tables.hpp"

namespace eddyline {

// clang-format off
std::vector<TableKeys> InitialVelocity::keys() {
  return {{.name = "initial", .keys = {
            {.name = "velocity", .type = KeyType::field, .unit = "m/s", .otherwise = "zero",
             .meaning = "The velocity at t = 0. An incompressible run makes it free of divergence."}}},
          {.name = "initial", .physics = Physics::incompressible, .keys = {
            {.name = "perturbation", .type = KeyType::value, .unit = "m/s", .otherwise = "none",
             .meaning = "Adds random eddies to the velocity, with this root mean square in each component."},
            {.name = "perturbation_length", .unit = "m", .otherwise = "required with `perturbation`", .limits = positive,
             .meaning = "The wavelength of the largest of them. The smallest have a quarter of it."},
            {.name = "seed", .type = KeyType::integer, .preset = "0", .limits = {0, 1e6},
             .meaning = "Each seed gives other eddies."}}}};
}
// clang-format on

InitialVelocity InitialVelocity::read(const Tables& tables) {
  const Section initial = tables.one("initial");
  InitialVelocity settings;
  // With a magnetic field, the velocity of a plane flow may have three components, so the gas reads its own.
  if (initial.has("velocity") && tables.physics() != Physics::compressible) {
    settings.velocity = to_function(initial.transcript().initial_velocity = initial.field("velocity"));
  }
  if (const std::optional<Eddies> eddies = Eddies::read(initial, "perturbation"))
    settings.perturbation = {initial.value("perturbation"), *eddies};
  return settings;
}

std::vector<Vec3> InitialVelocity::on(const Cells& cells) const {
  const std::vector<Mode> modes =
      perturbation ? random_modes(perturbation->eddies, cells.dimension()) : std::vector<Mode>();
  const auto at = [&](const Vec3& x) {
    return velocity.at(x, 0) + (perturbation ? perturbation->size(x) * sum_of_modes(modes.data(), x) : Vec3{});
  };
  return vectors_on_cells(cells, at, "the initial velocity");
}

}  // namespace eddyline
