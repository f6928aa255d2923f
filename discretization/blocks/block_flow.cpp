#include "discretization/blocks/block_flow.hpp"

#include "discretization/blocks/poisson/block_solver.hpp"
#include "discretization/blocks/transport.hpp"
#include "discretization/incompressible/fractional_step.hpp"
#include "discretization/incompressible/shared_operators.hpp"

namespace eddyline {
namespace blocks {
namespace {

template <int D>
class BlockOperators final : public SharedOperators {
  template <Kernel K>
  auto run_on_pressure(View<Real> p, const K& kernel) {
    boundaries().mirror_pressure(p);
    return stencil_.run(FieldView<Real>{p.data}, Crossing::slope, kernel);
  }

 public:
  BlockOperators(std::unique_ptr<FlowGeometry> geometry, const BlockGrid& grid, const FlowSettings& settings,
                 const std::vector<Vec3>& probes)
      : SharedOperators{geometry->make_boundaries(settings.viscosity), geometry->make_force(settings.force),
                        geometry->make_probes(probes)},
        grid_(grid),
        geometry_(std::move(geometry)),
        stencil_(geometry_->stencil()),
        leaves_(stencil_.view<D>()),
        apertures_(geometry_->apertures()),
        transport_(*geometry_, boundaries(), force(), settings),
        solver_(make_block_solver(stencil_, geometry_->pressure_system(), apertures_, settings.pressure_solver)) {}

  Layout layout() const override { return geometry_->layout(); }
  Real total_volume() const override { return geometry_->total_volume(); }
  LinearSolver& pressure_solver() override { return *solver_; }

  void update_viscosity(FieldView<Real> u) override { transport_.update_viscosity(u); }
  void evaluate(const Stage& stage) override { transport_.evaluate(stage); }

  void map_to_faces(Real a, FieldView<Real> u, BoundaryValues values, Real b, View<Real> f) override {
    boundaries().template mirror_velocity<D>(values, Backflow::extrapolated, u);
    stencil_.run(u, Crossing::common, MapToFaces<D>{leaves_, apertures_, a, u, b, f});
  }
  FluxBalance subtract_face_gradient(Real a, View<Real> p, View<const Real> f, View<Real> result,
                                     View<Real> deficit) override {
    const auto totals = run_on_pressure(
        p, SubtractFaceGradient<D>{leaves_, apertures_, solver_->norm_weights(), a, p, f, result, deficit});
    return {.squared_divergence = totals.sum(0), .squared_throughflow = totals.sum(1)};
  }
  void cell_gradient(View<Real> p, FieldView<Real> gradient) override {
    run_on_pressure(p, CellGradient<D>{leaves_, apertures_, p, gradient});
  }
  Real correct_cells(const CellCorrection& correction) override {
    return run_on_pressure(correction.q, CorrectCells<D>{leaves_, apertures_, correction}).sum(0);
  }

  FastestRates fastest_rates(FieldView<Real> /*u*/, View<const Real> f, RateWeights weights,
                             FieldView<Real> rates) override {
    return transport_.fastest_rates(f, weights, rates);
  }
  void derive_fields(FieldView<Real> u, FlowFields& fields) override {
    transport_.derive_fields(u, fields);
    if (grid_.solids.empty()) return;
    for (Index row = 0; row < stencil_.rows().end; ++row) fields.fluid_share.push_back(fluid_share(row));
  }

  CellLabel label_of(Index row) const override {
    const LeafTopology& topology = geometry_->topology();
    const Index cell = topology.cell_of_row(row);
    return {grid_.part.number_of_cell(grid_.forest, cell), D == 3 ? CellShape::hexahedron : CellShape::quadrilateral,
            grid_.forest.cell_centre(cell), topology.level_of(row)};
  }
  Real fluid_share(Index row) const override { return geometry_->cuts().fluid_share(row); }
  std::vector<Offset> flux_positions() const override {
    std::vector<Offset> positions;
    positions.reserve(Offset{stencil_.rows().end} * shape.sides());
    for (Index row = 0; row < stencil_.rows().end; ++row) {
      for (int side = 0; side < shape.sides(); ++side) {
        positions.push_back(Offset{row / shape.cells()} * shape.faces() + shape.face_at(shape.place_of(row), side));
      }
    }
    return positions;
  }

 private:
  static constexpr LeafShape shape{D, leaf_width};

  const BlockGrid& grid_;
  std::unique_ptr<FlowGeometry> geometry_;
  LeafStencil& stencil_;
  LeavesView<D> leaves_;
  CoefficientView<Real> apertures_;
  Transport<D> transport_;
  std::unique_ptr<LinearSolver> solver_;
};

}  // namespace
}  // namespace blocks

std::unique_ptr<Operators> make_block_operators(Device& device, const Communicator& communicator, const BlockGrid& grid,
                                                const FlowSettings& settings, const std::vector<Vec3>& probes) {
  auto geometry = std::make_unique<blocks::FlowGeometry>(device, communicator, grid, settings.boundaries);
  return with_dimension(grid.forest.dimension(), [&](auto D) -> std::unique_ptr<Operators> {
    return std::make_unique<blocks::BlockOperators<D>>(std::move(geometry), grid, settings, probes);
  });
}

std::unique_ptr<Flow> make_flow(Device& device, const Communicator& communicator, const BlockGrid& grid,
                                const FlowSettings& settings, const std::vector<Vec3>& probes) {
  return make_fractional_step(device, communicator, make_block_operators(device, communicator, grid, settings, probes),
                              settings);
}

}  // namespace eddyline
