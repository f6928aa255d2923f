/// Turns a flow's scalar and statistics into the arrays that are written. Every call is collective.
#pragma once

#include <optional>

#include "discretization/les/layers.hpp"
#include "discretization/les/line_sampler.hpp"
#include "discretization/les/statistics.hpp"

namespace eddyline {

class FlowResults {
 public:
  /// Throws `InputError` if the settings' lines or homogeneous directions do not suit the grid.
  FlowResults(Device& device, const Communicator& communicator, Operators& operators, const FlowSettings& settings,
              State& state, ScalarTransport* scalar);

  /// After each step.
  void sample();
  void save(Snapshot& snapshot);
  void restore(const Snapshot& snapshot);

  /// As the members of `Flow`.
  std::vector<NamedField> cell_fields() const;
  WallFields wall_fields();
  std::vector<FlowProfile> profiles() const;
  std::optional<TimeSpan> averaged_span() const;

 private:
  Moments averaged_moments() const;

  const Operators& operators_;
  const State& state_;
  const ScalarTransport* scalar_;
  std::optional<StatisticsSettings> settings_;
  Statistics statistics_;
  std::optional<Layers> layers_;
  std::vector<LineSampler> lines_;
};

}  // namespace eddyline
