#pragma once

#include <string>
#include <vector>

#include "discretization/subgrid/subgrid_models.hpp"

namespace eddyline {

/// Of "none", and of each model that acts on any irregular flow of this dimension. A dynamic model may switch itself
/// off, and a model may be made to vanish in a plane flow.
inline std::vector<std::string> static_model_names(int dimension) {
  const Tensor<Real, 3> plane{Vec3{0.3, -1.1, 0}, Vec3{0.9, -0.3, 0}, Vec3{}};
  std::vector<std::string> names{std::string(NoModel::name)};
  for_each_type(SubgridModels{}, [&]<class Model>() {
    if constexpr (!std::is_same_v<Model, NoModel> && !DynamicModel<Model>) {
      if (dimension == 3 || Model{}(plane, 1.0) > 1e-6) names.emplace_back(Model::name);
    }
  });
  return names;
}

}  // namespace eddyline
