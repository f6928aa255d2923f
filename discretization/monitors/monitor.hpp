/// A monitor adds columns to the history. A kind of monitor is a file in kinds/ and a place in monitor_kinds.hpp: a
/// struct of settings, with its `keys`, a `read` that gives those of a case, and a `make` that gives its `Monitor`.
#pragma once

#include <functional>

#include "discretization/monitors/monitor_factory.hpp"
#include "discretization/monitors/probes.hpp"
#include "discretization/time/equations.hpp"
#include "discretization/transport/scalar_transport.hpp"

namespace eddyline {

/// Both calls are collective.
class Monitor : public Stateful {
 public:
  /// Once for each state: after the start, after each step, and before `restore`.
  virtual void update() {}

  /// Appends its values, always under the same names.
  virtual void measure(Readings& row) = 0;
};

/// What a monitor sees of a flow, all of which outlives it. Its keys say which kinds of flow it applies to.
template <class T>
struct Observed {
  const Cells& cells;
  Interpolation interpolation;

  /// This rank's part in each of the flow's variables at the probes, with the ending of its columns for a name.
  std::function<std::vector<NamedField>(Probes& probes)> sample;

  // Of an incompressible flow:
  Equations<T>* equations = nullptr;
  const BoundaryGroups* boundary_groups = nullptr;
  std::function<Vec3(Index boundary)> force_on;  ///< This rank's part, per unit density.

  // With one phase:
  OnePhaseMomentum<T>* momentum = nullptr;
  std::function<View<const T>()> upwind;  ///< Each cell's share of upwind differences, if the last step was implicit.
  ScalarTransport<T>* scalar = nullptr;   ///< If it has one.
};

/// Those of the factories, in their order.
template <class T>
std::vector<std::unique_ptr<Monitor>> make_monitors(const std::vector<MonitorFactory>& factories,
                                                    const Observed<T>& flow) {
  std::vector<std::unique_ptr<Monitor>> monitors;
  monitors.reserve(factories.size());
  for (const MonitorFactory& factory : factories) monitors.push_back(factory.make<T>(flow));
  return monitors;
}

}  // namespace eddyline
