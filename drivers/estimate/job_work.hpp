/// The parts of a job that are not its steps.
#pragma once

#include <functional>
#include <string>

#include "drivers/simulation/time_loop.hpp"

namespace eddyline {

/// Seconds of the host, by what would shorten them.
struct HostWork {
  double fixed = 0;     ///< Nothing: the time of the disk, or of what one rank does for all.
  double serial = 0;    ///< More ranks.
  double threaded = 0;  ///< More ranks or threads. It is the sum over the threads.

  /// On a rank with that share of the cells.
  double seconds(double share, int threads) const { return fixed + share * (serial + threaded / threads); }
  HostWork operator+(const HostWork& other) const {
    return {fixed + other.fixed, serial + other.serial, threaded + other.threaded};
  }
};

/// Tells the parts apart by the processor time that the action takes on the present threads.
HostWork time_host_work(const std::function<void()>& action);

struct JobWork {
  double constant = 0;  ///< The seconds that do not grow with the mesh: the start of the program and of its device.
  HostWork set_up;
  HostWork fields;         ///< Of one output time, for as long as the steps wait.
  HostWork fields_behind;  ///< And then beside the steps.
  HostWork checkpoint;     ///< For as long as the steps wait.
  HostWork ending;         ///< The last checkpoint and fields.
  double report = 0;       ///< Seconds, of the pictures that the root draws.
  double last_copy = 0;    ///< The seconds in which a rank measures its bandwidth at the end, with all cores to itself.
  double last_copy_on_one_core = 0;
  double growth = 1;  ///< The cells, over those that were timed.
  OutputSettings output;
  std::string failure;  ///< Why the results could not be timed, if so.
};

/// Writes the results of a loop's present state as a run does, in a new folder that it removes. It may take a step.
void time_results(Simulation& simulation, TimeLoop& loop, JobWork& job);

void time_last_copy(Device& device, JobWork& job);

}  // namespace eddyline
