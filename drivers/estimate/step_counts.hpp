/// What the steps of a case do, as its counters and the clock show it.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/device/device.hpp"
#include "drivers/case/case.hpp"
#include "drivers/estimate/job_work.hpp"
#include "drivers/estimate/machine.hpp"

namespace eddyline {

/// A kernel on one rank that holds the whole mesh. Counts are means over some steps, and sizes are those of one call.
struct KernelWork {
  std::string name;
  Family family = Family::axpy;
  double calls = 0;
  double replayed = 0;
  double awaited = 0;
  double bytes = 0;
  double flops_per_byte = 0;
  double exchanges = 0;
  double halo_entries = 0;  ///< The length of the vector whose halo is renewed.
  double halo_entry_bytes = 0;
  std::map<int, double> seconds;  ///< As timed, by the threads. A GPU's are listed under one.
  Curve efficiency;               ///< Over the cores at work. It has no points unless those times hold for the machine.
};

/// The kernels of one scope: the flow, the Krylov method, or a level of the multigrid.
struct LevelWork {
  enum class Kind {
    flow,
    krylov,
    geometric,  ///< Of BlockMG.
    algebraic
  };

  std::string name;
  Kind kind = Kind::flow;
  double rows = 0;
  std::vector<KernelWork> kernels;
};

struct StepCounts {
  std::vector<LevelWork> levels;  ///< Algebraic ones come last, from fine to coarse.
  double all_reduces = 0;
  double device_sums = 0;  ///< The all-reduces that leave their values on the device.
  double all_to_alls = 0;
  double all_to_all_bytes = 0;  ///< Of one, over all ranks.
  double pressure_iterations = 0;
  bool has_multigrid = true;  ///< Or needs none.
  long first_step = 0;        ///< Of those counted.
  long last_step = 0;

  std::string processor;                 ///< On which the steps were timed.
  int threads = 1;                       ///< Of the counted steps, as `KernelWork::seconds` lists them.
  double seconds = 0;                    ///< Of such a step.
  std::map<int, double> waking_seconds;  ///< What it costs to share a launch, by the threads.
  double other_seconds = 0;              ///< What a step takes beyond its kernels, if those times hold for the machine.
  double overstatement = 1;              ///< Or how many times too long the kernels come out from being timed.
  bool is_adaptive = false;

  double cells = 0;
  int dimension = 3;
  bool is_blocks = false;
  Vec3 proportions{1, 1, 1};  ///< Of the cells along the axes. A mesh file is taken as a cube.
  std::array<bool, 3> periodic{};
  std::shared_ptr<const Ragged<Index>> leaf_neighbours;  ///< Of the counted block grid, in the order of its curve.
  double device_bytes = 0;
  double host_bytes = 0;  ///< The peak, without what the program takes before it.

  TimeSettings time;
  Real stable_step = 0;
  Real viscous_share = 0;  ///< Of its inverse, by the molecular viscosity.
  Real capillary_rate = 0;
  double steps = 0;       ///< To `time.end`, if they are automatic.
  double first_work = 1;  ///< The bytes of a step up to the last counted one, over those of a counted one.
  double later_work = 1;  ///< The same of the steps after it.
  std::string course;     ///< How the last three were found, as a sentence.
  JobWork job;
};

struct CountPlan {
  /// The steps are counted on the present threads, and on the CPU others are timed on these numbers of them.
  std::vector<int> other_threads;
  bool may_be_refined = true;  ///< Whether `with_cells` will be used.
  /// Whether to look further ahead than the counted steps, and to time the results in a folder that is removed again.
  bool is_whole_job = false;
};

/// Runs the case on one rank alone, and counts the steps that follow its start-up.
StepCounts count_step(const Case& definition, Device& device, const CountPlan& plan = {});

}  // namespace eddyline
