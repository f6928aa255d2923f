#pragma once

#include <memory>

#include "discretization/time/projection.hpp"
#include "discretization/time/scheme_settings.hpp"

namespace eddyline {

/// The largest dt times each Gershgorin bound that a scheme is run at, with a margin below its stability limit.
struct StabilityLimits {
  Real convection;
  Real diffusion;
  Real accurate;  ///< The Courant number that resolves a flow of one speed. Only faster cells get beyond it.
};

/// A scheme in time for one phase. Every call but the first is collective.
template <class T>
class Integrator {
 public:
  virtual ~Integrator() = default;

  virtual StabilityLimits limits() const = 0;
  /// A vector of cells that holds nothing from one step to the next.
  virtual Field<T>& spare_velocity() = 0;

  /// Takes the state over a step from the time `begin`. Its clock already shows the end. `courant` is the
  /// largest Courant number.
  virtual StepTally advance(const Clock& begin, Real courant, Real tau) = 0;
};

/// Its arguments must outlive it.
template <class T>
std::unique_ptr<Integrator<T>> make_integrator(TimeScheme scheme, Equations<T>& equations,
                                               OnePhaseMomentum<T>& momentum, Projection<T>& projection);

}  // namespace eddyline
