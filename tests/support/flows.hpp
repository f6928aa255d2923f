/// Flows for tests: settings in a line, and a flow that runs itself.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <numbers>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "discretization/blocks/block_flow.hpp"
#include "discretization/boundaries/kinds/inflow.hpp"
#include "discretization/boundaries/kinds/outflow.hpp"
#include "discretization/boundaries/kinds/slip.hpp"
#include "discretization/boundaries/kinds/wall.hpp"
#include "discretization/monitors/kinds/point_probes.hpp"
#include "discretization/sources/kinds/body_force.hpp"
#include "discretization/unstructured/mesh_flow.hpp"
#include "meshes/shares/mesh_table.hpp"
#include "meshes/unstructured/box.hpp"

namespace eddyline {

constexpr Real pi = std::numbers::pi;

inline VectorFunction uniform(const Vec3& value) {
  return {.at = [=](const Vec3& /*x*/, Real /*t*/) { return value; }};
}

template <class Function>
VectorFunction in_space(const Function& function) {
  return {.at = [=](const Vec3& x, Real /*t*/) { return function(x); }, .varies_in_space = true};
}

/// Every boundary is a wall at rest.
inline FlowSettings walled(const Mesh& mesh, Real viscosity) {
  return {.viscosity = viscosity, .boundaries = std::vector<BoundaryCondition>(mesh.boundary_names.size())};
}

inline FlowSettings walled(const BlockGrid& grid, Real viscosity) {
  return {.viscosity = viscosity,
          .boundaries = std::vector<BoundaryCondition>(grid.boundary_names.size()),
          .pressure = {.solver = {.preconditioner = PreconditionerType::block_multigrid}}};
}

/// Uses every part of a step: each type of boundary, a model, and forcing that varies in space and time.
template <class Grid>
FlowSettings busy_settings(const Grid& grid) {
  FlowSettings settings = walled(grid, 0.002);
  const auto inflow = [](const Vec3& x, Real t) { return Vec3{(1 + t) * (1 - square(x[1]))}; };
  settings.boundaries[0] = Inflow::condition({inflow, true, true});
  settings.boundaries[1] = Outflow::condition();
  settings.boundaries[2] = Slip::condition();
  settings.sources = {BodyForce{in_space([](const Vec3& x) { return Vec3{0, std::sin(3 * x[0]), x[1]}; })}};
  settings.initial.velocity = in_space([](const Vec3& x) { return Vec3{1, std::sin(2 * pi * (x[0] + x[2])), x[0]}; });
  settings.subgrid.model = "wale";
  settings.pressure.tolerance = 1e-11;
  return settings;
}

/// A circle in 2D.
inline NamedSolid ball(const Vec3& centre, Real radius) {
  return {"ball", {}, solid_where_negative([=](const Vec3& x) { return norm(x - centre) - radius; })};
}

inline Index boundary_named(const Mesh& mesh, std::string_view name) {
  return static_cast<Index>(std::ranges::find(mesh.boundary_names, name) - mesh.boundary_names.begin());
}

/// [0, 2 pi] in each direction.
inline Box periodic_box(int dimension, Index cells) {
  return {.dimension = dimension,
          .upper = {2 * pi, 2 * pi, 2 * pi},
          .cells = {cells, cells, cells},
          .periodic = {true, true, true}};
}

inline Forest whole_forest(const BlockGrid& grid, const Communicator& communicator = Communicator::world()) {
  return {grid.forest.box(), communicator.all_gather_lists(grid.own_leaves()).values};
}

/// How the cells of either kind of grid are spread over the ranks.
struct CellTable {
  CellTable(const Mesh& mesh, const Communicator& communicator)
      : subdomain(std::make_unique<Subdomain>(make_subdomain(hand_out(mesh, communicator), communicator))),
        volumes(mesh.cell_volume) {
    for (const Index cell : subdomain->cells) own.push_back(static_cast<Index>(subdomain->numbers[cell]));
  }

  CellTable(const BlockGrid& grid, const Communicator& communicator) {
    const Forest whole = whole_forest(grid, communicator);
    const int cells = whole.cells_per_leaf();
    for (Index cell = 0; cell < whole.cell_count(); ++cell) {
      const Vec3 size = whole.size_of(cell);
      volumes.push_back(size[0] * size[1] * size[2]);
    }
    for (Index row = 0; row < grid.part.leaf_count() * cells; ++row) {
      own.push_back(static_cast<Index>(grid.part.numbers[grid.part.leaves[row / cells]]) * cells + row % cells);
    }
  }

  Index count() const { return static_cast<Index>(volumes.size()); }

  /// The values of all ranks' rows, in the grid's order.
  template <class T>
  std::vector<T> gathered(const std::vector<T>& values, const Communicator& communicator) const {
    const std::vector<T> by_row = communicator.all_gather_lists(values).values;
    std::vector<T> by_cell(by_row.size());
    for (std::size_t row = 0; const Index cell : communicator.all_gather_lists(own).values)
      by_cell[cell] = by_row[row++];
    return by_cell;
  }

  std::unique_ptr<Subdomain> subdomain;  ///< Of a mesh.
  std::vector<Index> own;                ///< The grid's number for each of this rank's rows.
  std::vector<Real> volumes;             ///< Of all cells.
};

struct ProbeValue {
  Vec3 velocity{};
  Real pressure = 0;
  Real scalar = 0;  ///< In a compressible flow, the density.
};

/// A flow on a grid that outlives it.
class Trial {
 public:
  Trial(Device& device, const Communicator& communicator, const Mesh& mesh, const FlowSettings& settings,
        const std::vector<Vec3>& probes = {})
      : communicator_(communicator),
        cells_(mesh, communicator),
        probe_count_(probes.size()),
        flow_(make_flow(device, communicator, *cells_.subdomain, with_probes(settings, probes))) {}
  Trial(Device& device, const Communicator& communicator, const BlockGrid& grid, const FlowSettings& settings,
        const std::vector<Vec3>& probes = {})
      : communicator_(communicator),
        cells_(grid, communicator),
        probe_count_(probes.size()),
        flow_(make_flow(device, communicator, grid, with_probes(settings, probes))) {}

  Flow* operator->() { return flow_.get(); }

  StepReport step(Real dt) { return flow_->advance({dt, flow_->clock().time + dt, dt}); }
  StepReport step() { return step(flow_->automatic_step()); }

  /// In equal automatic steps, as far as these allow.
  StepReport run_to(Real end) {
    StepReport report;
    while (flow_->clock().time < end - 1e-12) {
      const Real remaining = end - flow_->clock().time;
      const Real nominal = flow_->automatic_step();
      const Real dt = remaining / std::ceil(remaining / nominal);
      report = flow_->advance({dt, flow_->clock().time + dt, nominal});
    }
    return report;
  }

  /// Of all cells, with what solids take of them.
  Real volume() const { return std::accumulate(cells_.volumes.begin(), cells_.volumes.end(), 0.0); }

  /// Of all ranks' cells, in the grid's order.
  std::vector<Vec3> velocity() {
    const NamedField field = flow_->field("velocity");
    std::vector<Vec3> own(cells_.own.size());
    for (Index row = 0; row < std::ssize(own); ++row) own[row] = field.vector_at(row);
    return cells_.gathered(own, communicator_);
  }

  /// A field of the state, on this rank's cells.
  std::vector<Real> values_of(std::string_view name) const { return flow_->field(name).values; }

  /// The values of the flow, its sources and its monitors, by the names of the history's columns.
  std::map<std::string, Real> readings() {
    Readings row;
    flow_->measure(row);
    row.complete(communicator_);
    std::map<std::string, Real> named;
    for (std::size_t i = 0; i < row.values.size(); ++i) named[row.columns[i].name] = row.values[i];
    return named;
  }

  Real reading(const std::string& column) { return readings().at(column); }

  /// At the points that it was made with. What the flow does not have is zero.
  std::vector<ProbeValue> sample_probes() {
    std::map<std::string, Real> row = readings();
    std::vector<ProbeValue> values;
    for (std::size_t i = 0; i < probe_count_; ++i) {
      const std::string name = probe_name(i);
      values.push_back({{row.at(name + ".u"), row.at(name + ".v"), row[name + ".w"]},
                        row.at(name + ".p"),
                        row.contains(name + ".T") ? row[name + ".T"] : row[name + ".density"]});
    }
    return values;
  }

  /// The root mean square over the volume of the velocity's distance from `exact(cell)`.
  template <class Exact>
  Real error(const Exact& exact) {
    const std::vector<Vec3> u = velocity();
    Real sum = 0;
    Real volume = 0;
    for (Index cell = 0; cell < cells_.count(); ++cell) {
      sum += cells_.volumes[cell] * square(norm(u[cell] - exact(cell)));
      volume += cells_.volumes[cell];
    }
    return std::sqrt(sum / volume);
  }

 private:
  static std::string probe_name(std::size_t number) { return "probe" + std::to_string(number); }

  static FlowSettings with_probes(FlowSettings settings, const std::vector<Vec3>& points) {
    PointProbes probes{.points = points};
    for (std::size_t i = 0; i < points.size(); ++i) probes.names.push_back(probe_name(i));
    if (!points.empty()) settings.monitors.emplace_back(probes);
    return settings;
  }

  Communicator communicator_;
  CellTable cells_;
  std::size_t probe_count_;
  std::unique_ptr<Flow> flow_;
};

/// Takes some steps on the grid `grid_for(communicator)`, with and without its periodic sides sent through MPI.
template <class GridFor>
void expect_same_flow_when_looped_back(Device& device, const GridFor& grid_for, const FlowSettings& settings) {
  const auto velocity_with = [&](HaloMode mode) {
    const Communicator alone = Communicator::serial().with(mode);
    const auto grid = grid_for(alone);
    Trial trial(device, alone, grid, settings);
    trial->start();
    device.profile().reset();
    for (int step = 0; step < 3; ++step) trial.step();
    double bytes = 0;
    for (const KernelCount& kernel : device.profile().kernels()) {
      bytes += kernel.exchanges.sent_bytes;
      if (kernel.name.starts_with("amg")) continue;  // MueLu's levels know no periodic sides.
      if (kernel.name.ends_with("all_reduce") || kernel.name.ends_with("all_to_all")) continue;  // They have no halo.
      EXPECT_EQ(kernel.exchanges.sent_bytes > 0, mode.loops_back && kernel.exchanges.calls > 0) << kernel.name;
    }
    EXPECT_EQ(bytes > 0, mode.loops_back);
    return trial.velocity();
  };
  const std::vector<Vec3> plain = velocity_with({});
  const std::vector<Vec3> looped = velocity_with({.loops_back = true});
  Real largest = 0;
  for (std::size_t cell = 0; cell < plain.size(); ++cell) largest = std::max(largest, norm(plain[cell] - looped[cell]));
  EXPECT_LT(largest, 1e3 * settings.pressure.tolerance);  // For the condition of the pressure equation.
}

class OnOneCpu : public testing::Test {
 protected:
  template <class Grid>
  Trial started(const Grid& grid, const FlowSettings& settings, const std::vector<Vec3>& probes = {}) {
    Trial trial(*device_, Communicator::serial(), grid, settings, probes);
    first_report = trial->start();
    return trial;
  }

  StepReport first_report;

 private:
  std::unique_ptr<Device> device_ = open_device(DeviceKind::cpu);
};

}  // namespace eddyline
