#pragma once

#include <memory>
#include <vector>

#include "core/device/device.hpp"
#include "core/parallel/communicator.hpp"
#include "discretization/physics/flow.hpp"
#include "discretization/physics/flow_settings.hpp"
#include "drivers/case/case.hpp"
#include "drivers/grids/adaptive_refinement.hpp"
#include "drivers/grids/precision/precision_choice.hpp"

namespace eddyline {

/// A case joined to its grid.
struct Problem {
  Case definition;
  std::shared_ptr<Grid> grid;                      ///< A state that is being written keeps its own alive.
  FlowSettings settings;                           ///< Those of the case, with a condition for every boundary.
  std::unique_ptr<AdaptiveRefinement> adaptation;  ///< With adaptive mesh refinement (AMR).
  std::vector<std::string> boundary_names;
  PrecisionChoice precision;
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

  /// Collective. Starts the flow, and again on a finer grid for as long as the initial velocity asks for one, or in
  /// double precision if the start calls for that.
  StepReport start();
  /// Collective, before a step. With AMR, if the grid no longer suits the flow, both are replaced.
  void adapt();
  /// Collective. Where single precision was chosen automatically, it watches the steps, and replaces the flow by one in
  /// double precision once they call for that.
  StepReport advance(const TimeStep& step);
  /// Collective, after a step. If it was the first, and calls for double precision, the flow starts anew in that:
  /// rounding may have taken a small part of its initial state. Returns whether it has.
  bool start_anew_if_due();
  /// Collective. The flow's state and its precision, and with AMR the grid's leaves.
  Snapshot save();
  /// Collective. Throws `InputError` if the state is of another kind of flow.
  void restore(const Snapshot& snapshot);
  /// Collective. Goes to the grid and the precision that a checkpoint's numbers hold, if the case leaves them open. The
  /// flow is then yet to be restored.
  void prepare_for(const Snapshot::Table& numbers);

 private:
  const ForestGrid& forest() const { return dynamic_cast<const ForestGrid&>(grid()); }
  void make_flow();
  void replace_grid(std::unique_ptr<Grid> grid);
  /// Nothing if single precision was chosen automatically, and does not suit the start.
  std::optional<StepReport> try_to_start();
  /// Notes a reason for double precision, if there is one, and the memory for it.
  void heed(std::optional<PrecisionReason> reason);
  /// Changes the choice after that step, and logs it. The flow is yet to be replaced.
  void choose_double_after(long step);
  void go_on_in_double();

  Problem problem_;
  PrecisionChoice first_choice_ = problem_.precision;
  Device& device_;
  Communicator communicator_;
  std::unique_ptr<Flow> flow_;
  bool lacks_memory_ = false;                                           ///< For double precision.
  bool has_earlier_run_ = problem_.definition.earlier_run.has_value();  ///< A restart could not repeat such a start.
};

}  // namespace eddyline
