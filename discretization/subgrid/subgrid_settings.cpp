#include "discretization/subgrid/subgrid_settings.hpp"

#include <fmt/format.h>

#include "core/log.hpp"
#include "discretization/input/tables.hpp"
#include "discretization/subgrid/subgrid_models.hpp"

namespace eddyline {
namespace {

/// By default, its constant rises with the cells' Reynolds number.
template <class Model>
concept HasRisingConstant = requires {
  Model::inertial_constant;
};

template <class Model>
std::string default_constant_of(const Model& model) {
  if constexpr (HasRisingConstant<Model>) return fmt::format("{} rising to {}", model.c, Model::inertial_constant);
  return fmt::format("{}", model.c);
}

}  // namespace

AnySubgridModel model_of(const SubgridSettings& settings, Real viscosity) {
  std::optional<AnySubgridModel> found;
  for_each_type(SubgridModels{}, [&]<EddyViscosityModel Model> {
    if (Model::name != settings.model) return;
    Model model;
    if (!DynamicModel<Model>) model.c = settings.constant.value_or(model.c);
    if constexpr (HasRisingConstant<Model>) {
      if (!settings.constant) model.let_constant_rise(viscosity);
    }
    found = model;
  });
  if (!found) throw InputError({}, fmt::format("there is no subgrid model '{}'", settings.model));
  return *found;
}

bool SubgridSettings::is_dynamic() const {
  return std::visit([]<class Model>(const Model& /*model*/) { return DynamicModel<Model>; }, model_of(*this));
}

std::vector<TableKeys> SubgridSettings::keys() {
  Key model{.name = "model", .type = KeyType::choice, .preset = "\"none\"", .meaning = "The subgrid-scale model."};
  std::vector<std::string> defaults;
  for_each_type(SubgridModels{}, [&]<class Model> {
    model.choices.emplace_back(Model::name, model.choices.size());
    if (Model().c > 0 && !DynamicModel<Model>)
      defaults.push_back(fmt::format("{} ({})", default_constant_of(Model()), Model::name));
  });
  const Key constant{.name = "constant",
                     .otherwise = fmt::format("{}", fmt::join(defaults, ", ")),
                     .limits = not_negative,
                     .meaning = "The model's constant. The dynamic model finds its own."};
  return {{.name = "turbulence", .physics = Physics::incompressible, .keys = {model, constant}}};
}

SubgridSettings SubgridSettings::read(const Tables& tables) {
  const Section turbulence = tables.one("turbulence");
  SubgridSettings settings{std::string(turbulence.word("model"))};
  if (settings.is_dynamic()) {
    turbulence.refuse("constant", "does not apply to the dynamic model");
    return settings;
  }
  settings.constant = turbulence.optional_number("constant");
  if (!settings.has_model() && settings.constant) {
    log::warning("{}: turbulence.constant has no effect without a model", to_string(turbulence.place_of("constant")));
  } else if (settings.has_model() && !settings.constant) {
    turbulence.note("constant",
                    std::visit([](const auto& any) { return default_constant_of(any); }, model_of(settings)));
  }
  return settings;
}

}  // namespace eddyline
