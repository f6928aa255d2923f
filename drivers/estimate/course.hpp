/// How the steps of a run change after those that were counted.
#pragma once

#include <optional>

#include "drivers/estimate/step_counts.hpp"

namespace eddyline {

/// Of all launches since the counters were reset.
double launched_bytes(Device& device);

/// Where the counted steps have left a run.
struct Outset {
  Clock clock;
  Real step = 0;  ///< The length of the next.
  bool is_implicit = false;
  double bytes_per_step = 0;
};

/// Sets the `steps` and the `course` as if the flow stayed as it is.
void assume_steady_course(const Outset& outset, StepCounts& counts);

/// The same case on a box so much coarser that a second or so takes it to its end. Empty if the case is about as small
/// itself, is no box, or ends too soon for its flow to change.
std::optional<Case> coarse_case(const Case& definition, const StepCounts& counts, DeviceKind device);

/// Both set the `steps`, the `later_work` and the `course` from a second or so of further steps, unless those would
/// fail or tell too little. The first goes on with the counted run, and the second runs the `coarse` case.
void follow_course(Simulation& simulation, TimeLoop& loop, const Outset& outset, StepCounts& counts);
void follow_coarse_course(Case coarse, Device& device, const Outset& outset, StepCounts& counts);

}  // namespace eddyline
