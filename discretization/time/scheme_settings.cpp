#include "discretization/time/scheme_settings.hpp"

#include "discretization/input/tables.hpp"

namespace eddyline {

// clang-format off
std::vector<TableKeys> SchemeSettings::keys() {
  return {{.name = "time", .keys = {
            {.name = "cfl", .otherwise = "the scheme's own", .limits = positive,
             .meaning = "The Courant number of the automatic step."}}},
          {.name = "time", .physics = Physics::one_phase, .keys = {
            {.name = "scheme", .type = KeyType::choice, .preset = "\"auto\"",
             .choices = {{"auto", TimeScheme::automatic}, {"implicit", TimeScheme::implicit}, {"rk4", TimeScheme::rk4},
                         {"rk3", TimeScheme::rk3}, {"ab2", TimeScheme::ab2}},
             .meaning = "The faster of the next two; the implicit midpoint rule; Runge-Kutta 4; Runge-Kutta 3 with three "
                        "pressure solves a step; or Adams-Bashforth 2."},
            {.name = "percentile", .unit = "%", .preset = "97", .limits = {50, 100},
             .meaning = "The share of the cells that an implicit step keeps within the Courant number."}}}};
}
// clang-format on

SchemeSettings SchemeSettings::read(const Tables& tables) {
  const Section time = tables.one("time");
  SchemeSettings settings{.cfl = time.optional_number("cfl")};
  if (tables.physics() != Physics::one_phase) return settings;
  settings.scheme = time.choice<TimeScheme>("scheme");
  settings.percentile = time.optional_number("percentile").value_or(settings.percentile);
  return settings;
}

}  // namespace eddyline
