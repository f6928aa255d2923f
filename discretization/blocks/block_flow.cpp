#include "discretization/blocks/block_flow.hpp"

#include "discretization/blocks/block_operators.hpp"
#include "discretization/blocks/les/leaf_terms.hpp"
#include "discretization/blocks/poisson/block_solver.hpp"
#include "discretization/blocks/transport.hpp"
#include "discretization/blocks/two_phase/two_phase_flow.hpp"
#include "discretization/compressible/gas_flow.hpp"
#include "discretization/incompressible/fractional_step.hpp"

namespace eddyline {
namespace blocks {
namespace {

template <int D>
class OnePhaseOperators final : public BlockOperators<D> {
 public:
  OnePhaseOperators(std::unique_ptr<FlowGeometry> made, const FlowSettings& settings, const std::vector<Vec3>& probes)
      : BlockOperators<D>(std::move(made), settings.viscosity, settings.force, probes),
        transport_(this->geometry(), this->boundaries(), this->force(), settings),
        solver_(make_block_solver(this->stencil(), this->geometry().pressure_system(), coefficients(),
                                  settings.pressure_solver)) {
    if (needs_face_terms(settings))
      this->set_face_terms(make_face_terms<D>(this->geometry(), transport_, *this, settings));
  }

  LinearSolver& pressure_solver() override { return *solver_; }

  void update_viscosity(FieldView<Real> u) override { this->template renew_viscosity<D>(transport_, u); }
  void evaluate(const Stage& stage) override { this->template evaluate_with<D>(transport_, stage); }

  void map_to_faces(Real a, FieldView<Real> u, BoundaryValues values, Real b, View<Real> f) override {
    this->boundaries().template mirror_velocity<D>(values, Backflow::extrapolated, u);
    this->stencil().run(u, Crossing::common, MapToFaces<D>{this->leaves(), coefficients(), a, u, b, f});
  }

  FastestRates fastest_rates(FieldView<Real> /*u*/, View<const Real> f, RateWeights weights,
                             FieldView<Real> rates) override {
    return transport_.fastest_rates(f, weights, rates);
  }
  void derive_fields(FieldView<Real> u, FlowFields& fields) override {
    transport_.derive_fields(u, fields);
    BlockOperators<D>::derive_fields(u, fields);
  }

 private:
  CoefficientView<Real> coefficients() const override { return this->geometry().apertures(); }

  Transport<D> transport_;
  std::unique_ptr<LinearSolver> solver_;
};

}  // namespace
}  // namespace blocks

std::unique_ptr<Operators> make_block_operators(Device& device, const Communicator& communicator, const BlockGrid& grid,
                                                const FlowSettings& settings, const std::vector<Vec3>& probes) {
  auto geometry = std::make_unique<blocks::FlowGeometry>(device, communicator, grid, settings.boundaries);
  return with_dimension(grid.forest.dimension(), [&](auto D) -> std::unique_ptr<Operators> {
    return std::make_unique<blocks::OnePhaseOperators<D>>(std::move(geometry), settings, probes);
  });
}

std::unique_ptr<Flow> make_flow(Device& device, const Communicator& communicator, const BlockGrid& grid,
                                const FlowSettings& settings, const std::vector<Vec3>& probes) {
  if (settings.compressible) return compressible::make_gas_flow(device, communicator, grid, settings, probes);
  if (settings.phases) return blocks::make_two_phase_flow(device, communicator, grid, settings, probes);
  return make_fractional_step(device, communicator, make_block_operators(device, communicator, grid, settings, probes),
                              settings);
}

}  // namespace eddyline
