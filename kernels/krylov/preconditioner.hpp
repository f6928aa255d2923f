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

  /// Adapts to the present values of its matrix, if the settings had `takes_new_values`. The result depends on those
  /// and on the values of the set-up alone. Collective.
  virtual void update() { throw std::logic_error("this preconditioner takes no new values"); }
};

class StoredOperator;

/// The one that the settings choose. If it takes new values, A must outlive it. Of `system`, only MueLu reads the
/// coordinates. Collective.
std::unique_ptr<Preconditioner> make_preconditioner(Device& device, StoredOperator& A, const SolverSettings& settings,
                                                    const LinearSystem& system = {});

/// The same for a matrix on the host, which takes no new values.
std::unique_ptr<Preconditioner> make_preconditioner(Device& device, const Distribution& rows,
                                                    const LinearSystem& system, const SolverSettings& settings);

}  // namespace eddyline
