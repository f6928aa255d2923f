/// The operators of two phases. Gamma weighs the two cells of a face by their mass, and G is over the face's density.
/// Gc, the mean of a cell's faces, is then still their transpose: the projection keeps momentum and adds no energy.
#pragma once

#include <memory>

#include "discretization/operators/face_operators.hpp"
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
        momentum_(grid->device(), grid->layout().cells_and_ghosts, D) {}

  void interpolate(Real a, FieldView<Real> u, BoundaryValues values, Real b, View<Real> f) override {
    grid_.boundaries().set_velocity_ghosts(values, u);
    launch(grid_.device(), {0, grid_.stencil().size()}, Weigh<D>{phases_.density(), u, momentum_.view()});
    grid_.run(momentum_.view(), CoarseFine::common,
              Interpolate<BlockFaces<Real, D>>{phases_.faces(), a, momentum_.view(), {}, b, f});
  }

 private:
  BlockGeometry& grid_;
  const PhaseFields<D>& phases_;
  Field<Real> momentum_;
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
    const Fluidity fluidity{phases_.mixture(), phases_.fraction(), eddy_.values(), fluidity_.view()};
    if (eddy_.has_model()) {
      eddy_.update(u);
      launch(grid_.device(), grid_.cells().rows(), fluidity);
    } else {
      grid_.run(u, CoarseFine::slope, fluidity);
    }
    grid_.boundaries().zero_gradient().apply(fluidity_.view());
    grid_.run(FieldView<float>{fluidity_.data()}, CoarseFine::common,
              MixtureGradient<D>{faces_, u, fluidity_.view(), gradient_.view()});
    launch(grid_.device(), grid_.boundaries().all(), SetGradientGhosts<D>{grid_.boundaries().view(), gradient_.view()});
    grid_.run(gradient_.view(), CoarseFine::common,
              MixtureStress<D>{faces_, 0, gradient_.view(), fluidity_.view(), stress_.view()});
  }

  void evaluate(const Stage<Real>& stage) override {
    set_ghosts(stage.u);
    grid_.run(stage.u, CoarseFine::neighbour, MixtureDiffusion<D>{faces_, viscosity(), stress_.view(), stage});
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

  void add_outputs(FieldView<Real> u, FlowFields& fields) override { eddy_.add_outputs(u, fields); }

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
