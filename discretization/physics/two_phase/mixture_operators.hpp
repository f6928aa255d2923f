/// The operators of two phases. Gamma weighs the two halves of cells at a face by their mass, and G is over the face's
/// density. Gc is the mean of a cell's faces, so the projection keeps momentum.
#pragma once

#include <memory>

#include "discretization/operators/face_operators.hpp"
#include "discretization/physics/two_phase/interpolation_kernels.hpp"
#include "discretization/physics/two_phase/phase_fields.hpp"
#include "discretization/physics/two_phase/viscous_kernels.hpp"
#include "discretization/subgrid/eddy_viscosity.hpp"
#include "discretization/transport/momentum.hpp"

namespace eddyline::blocks {

template <int D>
class MixtureOperators final : public FaceOperators<BlockFaces<Real, D>> {
 public:
  MixtureOperators(const std::shared_ptr<BlockGeometry>& grid, const PhaseFields<D>& phases)
      : FaceOperators<BlockFaces<Real, D>>(grid, phases.faces()),
        grid_(*grid),
        phases_(phases),
        halves_(grid->device(), grid->layout().cells_and_ghosts, 2 * D) {}

  void interpolate(Real a, FieldView<Real> u, BoundaryValues values, Real b, View<Real> f) override {
    grid_.boundaries().set_velocity_ghosts(values, u);
    const FieldView<Real> momentum = halves_.view();
    const FieldView<Real> slope{momentum.component(D).data, momentum.stride, D};
    const View<const Real> coefficients = phases_.faces().apertures.values;
    grid_.run(u, CoarseFine::neighbour,
              HalveCells<D>{phases_.placing(), grid_.apertures(), coefficients, phases_.density(), u, momentum, slope});
    launch(grid_.device(), {grid_.cells().count(), grid_.stencil().size()}, Weigh<D>{phases_.density(), u, momentum});
    grid_.run(momentum, CoarseFine::common, JoinHalves<D>{phases_.placing(), coefficients, a, momentum, slope, b, f});
  }

 private:
  BlockGeometry& grid_;
  const PhaseFields<D>& phases_;
  Field<Real> halves_;  ///< Of `HalveCells`.
};

/// R is the viscous acceleration alone, since the volume of fluid does the transport.
template <int D>
class MixtureMomentum final : public Momentum<Real> {
  using Faces = BlockFaces<Real, D>;

 public:
  MixtureMomentum(BlockGeometry& grid, const PhaseFields<D>& phases, const SubgridSettings& subgrid)
      : grid_(grid),
        phases_(phases),
        weights_(grid.device(), grid.viscous_weights(&BoundaryCondition::tangential_velocity)),
        faces_(grid.faces<Real, D>(Variable::pressure)),
        eddy_(grid, faces_, subgrid),
        fluidity_(grid.device(), grid.layout().cells_and_ghosts),
        gradient_(grid.device(), grid.layout().cells_and_ghosts, D * D),
        stress_(grid.device(), grid.layout().cells, D) {
    faces_.viscous_weights = weights_.view();
  }

  void update_viscosity(FieldView<Real> u) override {
    set_ghosts(u);
    if (!eddy_.has_model()) return grid_.exchange_halo(u, CoarseFine::slope);
    eddy_.update(u);
    follow_liquid();
  }

  /// Finds the viscosities of the present fraction, with the eddy viscosity of the last `update_viscosity`.
  void follow_liquid() {
    launch(grid_.device(), grid_.cells().rows(),
           Fluidity{phases_.mixture(), phases_.fraction(), eddy_.values(), fluidity_.view()});
    grid_.boundaries().zero_gradient().apply(fluidity_.view());
    grid_.exchange_halo(FieldView<float>{fluidity_.data()}, CoarseFine::common);
  }

  View<const float> fluidity() const { return fluidity_.view(); }

  /// The transposed stress, which `evaluate` holds fixed.
  void update_stress(FieldView<Real> u) {
    set_ghosts(u);
    grid_.run(u, CoarseFine::slope, MixtureGradient<D>{faces_, u, fluidity_.view(), gradient_.view()});
    launch(grid_.device(), grid_.boundaries().all(), SetGradientGhosts<D>{grid_.boundaries().view(), gradient_.view()});
    grid_.run(gradient_.view(), CoarseFine::common,
              MixtureStress<D>{faces_, 0, gradient_.view(), fluidity_.view(), stress_.view()});
  }

  void evaluate(const Stage<Real>& stage) override {
    set_ghosts(stage.u);
    grid_.run(stage.u, CoarseFine::neighbour, MixtureDiffusion<D>{faces_, {}, viscosity(), stress_.view(), stage});
  }

  SpectralRadii spectral_radii(FieldView<Real> /*u*/, View<const Real> f, RateWeights weights,
                               FieldView<Real> rates) override {
    const auto totals = reduce(grid_.device(), grid_.cells().rows(),
                               MixtureBounds<D>{faces_, viscosity(), {{}, phases_.wave_rate()}, f, weights, rates});
    return {totals.maximum(0), totals.maximum(1), totals.maximum(2)};
  }

  Vec3 force_on(Index boundary, FieldView<const Real> u, View<const Real> p) override {
    return grid_.boundaries().force_on(boundary, 1, fluidity_.view(), u, p) + phases_.weight_on(boundary);
  }

  void add_outputs(FieldView<Real> u, const Selection& selection, FlowFields& fields) override {
    eddy_.add_outputs(u, selection, fields);
  }

 private:
  void set_ghosts(FieldView<Real> u) { grid_.boundaries().set_velocity_ghosts(BoundaryValues::given, u); }
  MixtureDiffusivity viscosity() const { return {phases_.mixture(), phases_.fraction(), fluidity_.view()}; }

  BlockGeometry& grid_;
  const PhaseFields<D>& phases_;
  DeviceCoefficients<float> weights_;
  Faces faces_;
  EddyViscosity<Faces> eddy_;
  Array<float> fluidity_;
  Field<float> gradient_;
  Field<float> stress_;
};

}  // namespace eddyline::blocks
