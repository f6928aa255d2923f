/// What one step of a case does, as its counters show it.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/device/device.hpp"
#include "drivers/case/case.hpp"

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
  double pressure_iterations = 0;
  bool has_multigrid = true;  ///< Or needs none.
  long first_step = 0;        ///< Of those counted.
  long last_step = 0;

  double cells = 0;
  int dimension = 3;
  bool is_blocks = false;
  Vec3 proportions{1, 1, 1};  ///< Of the cells along the axes. A mesh file is taken as a cube.
  std::array<bool, 3> periodic{};
  double device_bytes = 0;
  double host_bytes = 0;  ///< The peak, which set-up has, without what the program takes before it.

  TimeSettings time;
  Real stable_step = 0;
  Real viscous_share = 0;  ///< Of its inverse, by the molecular viscosity.
  Real capillary_rate = 0;
};

/// Runs the case on one rank alone, and counts the steps that follow its start-up. It writes no files.
StepCounts count_step(Case definition, Device& device);

}  // namespace eddyline
