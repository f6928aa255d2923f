#pragma once

#include <memory>
#include <stdexcept>

#include <functional>
#include <optional>
#include "core/device/device.hpp"
#include "core/memory/view.hpp"
#include "kernels/halo/column_map.hpp"
#include "kernels/krylov/linear_system.hpp"
#include "kernels/krylov/solver_settings.hpp"

namespace eddyline {

/// The own vectors of a preconditioner M^-1 = S C S, for which x = C b.
template <class T>
struct CycleVectors {
  View<T> b;
  View<const T> x;
  View<const T> scale;        ///< S. Not given if it is one.
  View<const Real> products;  ///< If given, terms whose sum is this rank's b . x.
  Index product_count = 0;

  bool operator==(const CycleVectors& other) const {
    return b.data == other.b.data && x.data == other.x.data && scale.data == other.scale.data &&
           products.data == other.products.data;
  }
};

/// A preconditioner in single precision, without the passes into and out of its own vectors.
struct SingleCycle : CycleVectors<float> {
  std::function<void()> run;  ///< It leaves b as it is.
};

class Preconditioner {
 public:
  virtual ~Preconditioner() = default;

  /// z = M^-1 r
  virtual void apply(View<const Real> r, View<Real> z) = 0;

  /// If it is one. New values do not change it.
  virtual std::optional<SingleCycle> single_cycle() { return {}; }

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
