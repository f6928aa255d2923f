#pragma once

#include <memory>
#include <stdexcept>

#include "core/device/device.hpp"
#include "core/memory/view.hpp"
#include "kernels/halo/column_map.hpp"
#include "kernels/krylov/linear_system.hpp"
#include "kernels/krylov/solver_settings.hpp"

namespace eddyline {

class Preconditioner {
 public:
  virtual ~Preconditioner() = default;

  /// z = M^-1 r
  virtual void apply(View<const Real> r, View<Real> z) = 0;

  /// Adapts to new values on the pattern of the set-up, whose settings had `takes_new_values`. They are on the device,
  /// in the order of that matrix's `value`, or of its `source` if it has one. The result depends on that matrix and on
  /// these values alone. Collective.
  virtual void update(View<const Real> /*values*/) {
    throw std::logic_error("this preconditioner takes no new values");
  }
};

/// The one that the settings choose. Collective.
std::unique_ptr<Preconditioner> make_preconditioner(Device& device, const Distribution& rows,
                                                    const LinearSystem& system, const SolverSettings& settings);

}  // namespace eddyline
