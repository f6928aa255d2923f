/// Profiles of means and covariances, on the host: over the layers of cells, or along a line.
#pragma once

#include <array>
#include <vector>

#include "discretization/fields/flow_fields.hpp"
#include "discretization/monitors/probes.hpp"
#include "discretization/monitors/statistics/moments.hpp"
#include "discretization/monitors/statistics/statistics_settings.hpp"

namespace eddyline {

/// Averages over homogeneous directions. A layer is the cells whose centres differ along those alone.
/// Every call is collective. Each layer has one rank that sums its parts.
class Layers {
 public:
  /// Throws `InputError` if the cells do not line up.
  Layers(const Cells& cells, const std::array<bool, 3>& homogeneous);

  /// Gives each cell the moments of its layer. Covariances gain those of the cells' means.
  Moments averaged(const Moments& moments) const;
  /// Of averaged moments, along the one axis that is left. Empty if there is not just one.
  std::vector<NamedField> profile(const Moments& moments) const;

 private:
  using Key = std::array<std::int64_t, 3>;

  /// For each part, the weighted sum of `value(row)` over what this rank has of it.
  template <class Value>
  std::vector<Real> own_sums(const Value& value) const;
  /// For each part, the sum of those over its whole layer.
  std::vector<Real> layer_sums(std::vector<Real> own) const;

  Communicator communicator_;
  const Cells& cells_;
  std::vector<int> free_axes_;
  std::vector<Real> weights_;
  std::vector<Index> part_of_row_;  ///< A part is what this rank has of a layer. `no_index` in a solid.
  std::vector<Key> keys_;           ///< Of each part.
  std::vector<Index> first_rows_;   ///< Likewise.
  std::vector<Offset> sent_;        ///< Where the parts for each rank begin.
  std::vector<Index> layer_of_arrival_;
  Index own_layers_ = 0;
  std::vector<Real> layer_weights_;  ///< For each part.
};

/// Interpolates as probes do, on the host, at those points of a line that lie in the fluid. Every call is collective.
class LineSampler {
 public:
  /// Throws `InputError` if a line has none.
  static std::vector<LineSampler> of(const std::vector<Line>& lines, const Cells& cells);

  FlowProfile profile(const Moments& moments) const;

 private:
  LineSampler(const Cells& cells, const Line& line, std::span<const Cells::Step> homes);

  Communicator communicator_;
  std::string name_;
  NamedField coordinate_;  ///< Along an axis if the line is; otherwise the distance from its beginning.
  Ragged<ProbeWeight> weights_;
};

}  // namespace eddyline
