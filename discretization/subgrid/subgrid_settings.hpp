#pragma once

#include <optional>
#include <string>
#include <vector>

#include "discretization/input/functions.hpp"

namespace eddyline {

struct SubgridSettings {
  std::string model = "none";
  std::optional<Real> constant;  ///< In the place of the model's default.

  static std::vector<TableKeys> keys();
  static SubgridSettings read(const Tables& tables);

  bool has_model() const { return model != "none"; }
  bool is_dynamic() const;
};

}  // namespace eddyline
