#pragma once

#include <memory>
#include <vector>

#include "core/device/device.hpp"
#include "core/parallel/communicator.hpp"
#include "discretization/physics/flow.hpp"
#include "discretization/physics/flow_settings.hpp"
#include "drivers/case/case.hpp"
#include "drivers/grids/adaptive_refinement.hpp"

namespace eddyline {

/// A case joined to its grid.
struct Problem {
  Case definition;
  std::shared_ptr<Grid> grid;                      ///< A state that is being written keeps its own alive.
  FlowSettings settings;                           ///< Those of the case, with a condition for every boundary.
  std::unique_ptr<AdaptiveRefinement> adaptation;  ///< With adaptive mesh refinement (AMR).
  std::vector<std::string> boundary_names;
};

/// Collective. Builds the grid and makes the checks that need it. A block grid has to fit the device, or if that is
/// null the host. Throws `InputError`.
Problem set_up_problem(Case definition, const Communicator& communicator, const Device* device = nullptr);

/// A problem and its flow on a device, yet to be started or restored.
class Simulation {
 public:
  /// Collective. The device must outlive the simulation.
  Simulation(Problem problem, Device& device, const Communicator& communicator);
  Simulation(Case definition, Device& device, const Communicator& communicator)
      : Simulation(set_up_problem(std::move(definition), communicator, &device), device, communicator) {}
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;

  const Problem& problem() const { return problem_; }
  const Case& definition() const { return problem_.definition; }
  const Grid& grid() const { return *problem_.grid; }
  const Communicator& communicator() const { return communicator_; }
  Device& device() { return device_; }
  Flow& flow() { return *flow_; }

  /// Collective. Starts the flow, and again on a finer grid for as long as the initial velocity asks for one.
  StepReport start();
  /// Collective, before a step. With AMR, if the grid no longer suits the flow, both are replaced.
  void adapt();
  /// Collective. The flow's state, and with AMR the grid's leaves.
  Snapshot save();
  /// Collective. Throws `InputError` if the state is of another kind of flow.
  void restore(const Snapshot& snapshot);
  /// Collective. Goes to the grid that a checkpoint's numbers hold, if they do. The flow is then yet to be restored.
  void take_grid_from(const Snapshot::Table& numbers);

 private:
  const ForestGrid& forest() const { return dynamic_cast<const ForestGrid&>(grid()); }
  void make_flow();
  void replace_grid(std::unique_ptr<Grid> grid);

  Problem problem_;
  Device& device_;
  Communicator communicator_;
  std::unique_ptr<Flow> flow_;
};

}  // namespace eddyline
