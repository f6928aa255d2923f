/// The levels that the multigrid cycle runs through, whoever has made them.
#pragma once

#include <deque>
#include <memory>
#include <stdexcept>

#include "kernels/amg/coarse_level.hpp"
#include "kernels/amg/device_level.hpp"
#include "kernels/krylov/solver_settings.hpp"

namespace eddyline {

/// The largest coarsest level that is inverted. A larger one is only smoothed.
constexpr GlobalIndex max_dense_rows = 1500;

template <class T>
class Hierarchy {
 public:
  virtual ~Hierarchy() = default;

  /// See `Preconditioner::update`.
  virtual void update() { throw std::logic_error("this preconditioner takes no new values"); }

  std::deque<DeviceLevel<T>> levels;  ///< The finest first.
  bool is_inverted = false;           ///< Whether the coarsest A is its inverse.
};

/// Smoothed aggregation, set up on the device. If it takes new values, A must outlive it. Collective.
template <class T>
std::unique_ptr<Hierarchy<T>> aggregate_hierarchy(Device& device, SellMatrix<Real>& A, const SolverSettings& settings,
                                                  const GivenAggregates& given);

}  // namespace eddyline
