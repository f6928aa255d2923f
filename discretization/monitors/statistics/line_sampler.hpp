#pragma once

#include "discretization/fields/flow_fields.hpp"
#include "discretization/monitors/probes.hpp"
#include "discretization/monitors/statistics/moments.hpp"
#include "discretization/monitors/statistics/statistics_settings.hpp"

namespace eddyline {

/// Interpolates as probes do, on the host, at those points of a line that lie in the fluid. Every call is collective.
class LineSampler {
 public:
  /// Throws `InputError` if there are none.
  LineSampler(const Cells& cells, const Line& line);

  FlowProfile profile(const Moments& moments) const;

 private:
  Communicator communicator_;
  std::string name_;
  NamedField coordinate_;  ///< Along an axis if the line is; otherwise the distance from its beginning.
  Ragged<ProbeWeight> weights_;
};

}  // namespace eddyline
