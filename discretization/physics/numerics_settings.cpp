#include "discretization/physics/numerics_settings.hpp"

#include "discretization/input/tables.hpp"

namespace eddyline {
namespace {

enum class PrecisionChoice { automatic, fp32, fp64 };

}  // namespace

// clang-format off
std::vector<TableKeys> NumericsSettings::keys() {
  return {{.name = "numerics", .keys = {
            {.name = "precision", .type = KeyType::choice, .preset = "\"auto\"",
             .choices = {{"auto", PrecisionChoice::automatic}, {"single", PrecisionChoice::fp32},
                         {"double", PrecisionChoice::fp64}},
             .meaning = "Of the fields. Time, geometry and sums are always in double precision."}}},
          {.name = "numerics", .physics = Physics::one_phase, .keys = {
            {.name = "order", .type = KeyType::integer, .otherwise = "see below", .limits = {2, 4},
             .meaning = "The order of accuracy in space: 2, or on blocks 4."}}}};
}
// clang-format on

NumericsSettings NumericsSettings::read(const Tables& tables) {
  NumericsSettings settings;
  const auto choice = tables.one("numerics").choice<PrecisionChoice>("precision");
  if (choice != PrecisionChoice::automatic)
    settings.precision = choice == PrecisionChoice::fp32 ? Precision::fp32 : Precision::fp64;
  return settings;
}

}  // namespace eddyline
