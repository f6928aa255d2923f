#pragma once

#include <memory>
#include <vector>

#include "kernels/amg/coarse_level.hpp"
#include "kernels/krylov/linear_system.hpp"
#include "kernels/krylov/solver_settings.hpp"

namespace eddyline {

/// A multigrid hierarchy that MueLu builds on the host; copies share it. Every call is collective.
class MueLuHierarchy {
 public:
  /// Throws `InputError` if MueLu rejects the user's list.
  MueLuHierarchy(int fortran_communicator, const LinearSystem& system, const SolverSettings& settings);

  /// As many on every rank; a rank that repartitioning dropped has them empty.
  std::vector<CoarseLevel> coarse_levels() const;

  /// One of MueLu's own cycles. It has smoothers only if the settings gave a `host_cycle_reason`.
  void apply(const std::vector<Real>& r, std::vector<Real>& z) const;

 private:
  struct Levels;
  std::shared_ptr<const Levels> levels_;
};

}  // namespace eddyline
