/// The subgrid-scale models. Each has a file in models/, and a place in the list below, from which follow the choices
/// of `turbulence.model` and the kernels for the GPU.
#pragma once

#include <variant>

#include "core/type_list.hpp"
#include "discretization/operators/gradient.hpp"
#include "discretization/subgrid/models.inc"
#include "discretization/subgrid/subgrid_settings.hpp"

namespace eddyline {

using SubgridModels = TypeList<NoModel, Wale, Smagorinsky, Vreman, Dynamic, Sigma>;

/// The eddy viscosity, in m^2/s, from the velocity gradient and the cell's width V^(1/D). A number is a scalar or a
/// pack, of the fields' type. In 2D, the gradient is that of a 3D flow that does not vary along z. `c` starts as the
/// default constant.
template <class Model>
concept EddyViscosityModel = std::is_same_v<Model, NoModel> ||
    requires(const Model model, Tensor<Real, 3> g, Real width) {
  { Model::name } -> std::convertible_to<std::string_view>;
  { model.c } -> std::convertible_to<Real>;
  { model(g, width) } -> std::same_as<Real>;
};

/// It has a second stage, as `Dynamic` does, and takes no constant.
template <class Model>
concept DynamicModel = Model::finds_its_constant;

using AnySubgridModel = ListTraits<SubgridModels>::As<std::variant>;

/// For a fluid of this viscosity. Throws `InputError` if there is no such model.
AnySubgridModel model_of(const SubgridSettings& settings, Real viscosity = 0);

}  // namespace eddyline
