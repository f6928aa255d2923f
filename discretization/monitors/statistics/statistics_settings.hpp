#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "discretization/input/functions.hpp"

namespace eddyline {

struct StatisticsSettings {
  Real start = 0;
  long every = 1;  ///< The steps between two samples.
  std::array<bool, 3> homogeneous{};

  static std::vector<TableKeys> keys();
  static std::optional<StatisticsSettings> read(const Tables& tables);
};

/// Evenly spaced points, with both ends.
struct Line {
  std::string name;
  Vec3 from{};
  Vec3 to{};
  int points = 2;

  static std::vector<TableKeys> keys();
  static std::vector<Line> read(const Tables& tables);
};

}  // namespace eddyline
