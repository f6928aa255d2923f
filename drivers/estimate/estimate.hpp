/// A case's predictions for a list of rank counts, and how they are shown.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>

#include "drivers/estimate/prediction.hpp"

namespace eddyline {

enum class Scaling {
  strong,  ///< The ranks share the cells.
  weak     ///< Each rank has that many.
};

struct Estimate {
  struct Row {
    Prediction prediction;
    double efficiency = 1;  ///< Cells a second and GPU or core, against one rank's.
    double speed_up = 1;
    double steps = 0;  ///< To the end.
  };

  Scaling scaling = Scaling::strong;
  double counted_cells = 0;
  StepCounts counts;  ///< Of the mesh that one rank would have.
  Prediction alone;
  std::string machine;
  std::vector<Row> rows;
  std::vector<std::string> assumptions;
};

/// For a mesh of `cells` cells, or else for the one that was counted. Unless their `threads` are given, the ranks of a
/// node share its cores.
Estimate make_estimate(const StepCounts& counted, const Machine& machine, std::optional<double> cells, Scaling scaling,
                       const std::vector<int>& ranks, std::optional<int> threads = {});

/// Collective; only the root gets the counts. It takes all the cores that it may use, and also times the case on those
/// that each of the `jobs` has on a node of the machine.
StepCounts count_for(const Case& definition, CountPlan plan, const std::vector<JobShape>& jobs, const Machine& machine,
                     Device& device, const Communicator& communicator);

std::string to_text(const Estimate& estimate);
nlohmann::ordered_json to_json(const Estimate& estimate);

}  // namespace eddyline
