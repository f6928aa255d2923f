#pragma once

#include <memory>

#include "core/device/device.hpp"
#include "core/memory/view.hpp"
#include "kernels/halo/column_map.hpp"
#include "kernels/solvers/linear_system.hpp"
#include "kernels/solvers/solver_settings.hpp"

namespace eddyline {

class Preconditioner {
 public:
  virtual ~Preconditioner() = default;

  /// z = M^-1 r
  virtual void apply(View<const Real> r, View<Real> z) = 0;
};

/// Collective.
std::unique_ptr<Preconditioner> make_preconditioner(Device& device, const Distribution& rows,
                                                    const LinearSystem& system, const SolverSettings& settings);

}  // namespace eddyline
