#include "discretization/fields/initial_velocity.hpp"

#include "core/device/launch.hpp"
#include "discretization/fields/cell_centres.hpp"
#include "discretization/fields/initial_kernels.hpp"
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
    settings.velocity = to_function(initial.field("velocity"));
  }
  if (const std::optional<Eddies> eddies = Eddies::read(initial, "perturbation"))
    settings.perturbation = {initial.value("perturbation"), *eddies};
  return settings;
}

template <class T>
void InitialVelocity::store(const CellCentres& centres, const Vec3& shift, FieldView<T> u) const {
  const Cells& cells = centres.cells();
  Device& device = cells.device();
  constexpr std::string_view what = "the initial velocity";
  centres.evaluate({device, velocity}, what, u);
  if (!perturbation && norm(shift) == 0) return;
  Array<Mode> modes;
  Array<T> size;
  if (perturbation) {
    modes = {device, random_modes(perturbation->eddies, cells.dimension())};
    size = {device, cells.count()};
    centres.evaluate({device, perturbation->size}, what, FieldView<T>{size.data()});
  }
  launch(device, cells.rows(), AddEddies<T>{centres.points(), centres.is_solid(), modes.data(), size.view(), shift, u});
}

template void InitialVelocity::store(const CellCentres&, const Vec3&, FieldView<float>) const;
template void InitialVelocity::store(const CellCentres&, const Vec3&, FieldView<double>) const;

}  // namespace eddyline
