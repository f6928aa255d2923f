#include "discretization/time/scheme_settings.hpp"

#include "discretization/input/tables.hpp"

namespace eddyline {

// clang-format off
std::vector<TableKeys> SchemeSettings::keys() {
  return {{.name = "time", .keys = {
            {.name = "cfl", .otherwise = "the scheme's own", .limits = positive,
             .meaning = "The Courant number of the automatic step."}}},
          {.name = "time", .physics = Physics::one_phase, .keys = {
            {.name = "scheme", .type = KeyType::choice, .preset = "\"rk4\"",
             .choices = {{"rk4", TimeScheme::rk4}, {"rk3", TimeScheme::rk3}, {"ab2", TimeScheme::ab2}},
             .meaning = "Runge-Kutta 4 with one pressure solve a step, Runge-Kutta 3 with three, or Adams-Bashforth 2."}}}};
}
// clang-format on

SchemeSettings SchemeSettings::read(const Tables& tables) {
  const Section time = tables.one("time");
  SchemeSettings settings{.cfl = time.optional_number("cfl")};
  if (tables.physics() == Physics::one_phase) settings.scheme = time.choice<TimeScheme>("scheme");
  return settings;
}

}  // namespace eddyline
