/// The numbers that are recorded at every step.
#pragma once

#include <string>
#include <vector>

#include "discretization/flow/flow.hpp"
#include "discretization/monitors/readings.hpp"
#include "drivers/simulation/problem.hpp"

namespace eddyline {

class Monitors {
 public:
  explicit Monitors(const Problem& problem);

  /// Collective. `report` is that of the step which led to the flow's present state.
  void read(Flow& flow, const StepReport& report);
  const Readings& readings() const { return readings_; }

 private:
  const Problem& problem_;
  bool has_outflow_;
  std::vector<Index> boundaries_;  ///< Of all forces in turn.
  Readings readings_;
};

}  // namespace eddyline
