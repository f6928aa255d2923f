#include "discretization/physics/numerics_settings.hpp"

#include "discretization/input/tables.hpp"

namespace eddyline {
namespace {

enum class PrecisionWord { automatic, fp32, fp64 };

}  // namespace

// clang-format off
std::vector<TableKeys> NumericsSettings::keys() {
  return {{.name = "numerics", .keys = {
            {.name = "precision", .type = KeyType::choice, .preset = "\"auto\"",
             .choices = {{"auto", PrecisionWord::automatic}, {"single", PrecisionWord::fp32},
                         {"double", PrecisionWord::fp64}},
             .meaning = "Of the fields. `auto` takes single precision [where it is harmless](running.md#precision). Only one phase can be `single`."}}},
          {.name = "numerics", .physics = Physics::one_phase, .keys = {
            {.name = "order", .type = KeyType::integer, .otherwise = "see below", .limits = {2, 4},
             .meaning = "The order of accuracy in space: 2, or on blocks 4."}}}};
}
// clang-format on

NumericsSettings NumericsSettings::read(const Tables& tables) {
  NumericsSettings settings;
  const auto choice = tables.one("numerics").choice<PrecisionWord>("precision");
  if (choice != PrecisionWord::automatic)
    settings.precision = choice == PrecisionWord::fp32 ? Precision::fp32 : Precision::fp64;
  if (choice == PrecisionWord::fp32 && tables.physics() != Physics::one_phase) {
    tables.one("numerics")
        .refuse("precision", "cannot be single with two phases or in a compressible flow", "choose auto or double");
  }
  return settings;
}

}  // namespace eddyline
