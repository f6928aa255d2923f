#pragma once

#include "discretization/incompressible/probes.hpp"
#include "discretization/les/moments.hpp"

namespace eddyline {

/// Interpolates as probes do, on the host, at those points of a line that lie in the fluid. Every call is collective.
class LineSampler {
 public:
  /// Throws `InputError` if there are none.
  LineSampler(const Communicator& communicator, const ProbeGrid& grid, const Line& line);

  FlowProfile profile(const Moments& moments) const;

 private:
  Communicator communicator_;
  std::string name_;
  NamedField coordinate_;  ///< Along an axis if the line is; otherwise the distance from its beginning.
  Ragged<ProbeWeight> weights_;
};

}  // namespace eddyline
