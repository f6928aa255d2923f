/// Turns a flow's statistics into the arrays that are written. Every call is collective.
#pragma once

#include <memory>
#include <optional>

#include "discretization/monitors/statistics/profiles.hpp"
#include "discretization/monitors/statistics/statistics.hpp"
#include "discretization/monitors/statistics/wall_values.hpp"

namespace eddyline {

template <class T>
class FlowResults {
 public:
  /// Throws `InputError` if the settings' lines or homogeneous directions do not suit the grid.
  FlowResults(const Observed<T>& flow, const std::optional<StatisticsSettings>& settings,
              const std::vector<Line>& lines);

  /// The results of a state share what they are made from. `sample` and `restore` drop that, and so does this.
  void forget_present() { present_ = {}; }

  /// Before a step of this length.
  void sample(Real dt);
  void save(Snapshot& snapshot);
  void restore(const Snapshot& snapshot);

  void add_outputs(FlowFields& fields);

  /// As the members of `Flow`.
  WallFields wall_fields();
  std::vector<WallResolution> wall_resolution();
  std::vector<FlowProfile> profiles();
  std::optional<TimeSpan> averaged_span() const;

 private:
  struct Present {
    std::optional<Moments> moments;
    std::optional<Moments> averaged_moments;
    std::unique_ptr<WallValues> wall_values;
    std::optional<std::vector<WallLoad>> mean_loads;
  };

  const Moments& moments();
  const Moments& averaged_moments();
  const WallValues& wall_values();
  const std::vector<WallLoad>& mean_loads();

  Geometry& geometry_;
  Real viscosity_;
  const State<T>& state_;
  const ScalarTransport<T>* scalar_;
  std::optional<StatisticsSettings> settings_;
  Statistics<T> statistics_;
  std::optional<Layers> layers_;
  std::vector<LineSampler> lines_;
  Present present_;
};

}  // namespace eddyline
