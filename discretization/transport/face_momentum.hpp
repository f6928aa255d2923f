/// `OnePhaseMomentum` on any kind of `Faces`.
#pragma once

#include "discretization/subgrid/eddy_viscosity.hpp"
#include "discretization/transport/energy_kernel.hpp"
#include "discretization/transport/face_scalar_terms.hpp"

namespace eddyline {

template <class Faces, class T = typename Faces::Value, int D = Faces::dimension>
class FaceMomentum final : public OnePhaseMomentum<T> {
  using Frozen = typename Faces::Frozen;
  using Viscosity = std::conditional_t<Faces::is_structured, EddyDiffusivity<T>, StoredConductance<T>>;
  using Bounds = StabilityBounds<Faces, Viscosity, FluidMotion<T, D>>;

  template <StageFlux Flux>
  using Advance = ConvectionDiffusion<Faces, D, Viscosity, Flux>;

 public:
  using Kernels =
      TypeList<Advance<StageFlux::given>, Advance<StageFlux::leading>, Advance<StageFlux::following>, Bounds,
               DeferredStress<Faces>, ExtremumSensor<Faces, D>, AddUpwinding<Faces>, SumEnergyRates<Faces>,
               typename SubgridKernels<Faces>::All, typename FaceScalarTerms<Faces>::Kernels>;

  /// The grid must outlive it.
  FaceMomentum(typename Faces::Geometry& grid, Real viscosity, const SubgridSettings& subgrid,
               const ConvectionSettings& convection)
      : grid_(grid),
        faces_(grid.template faces<T, D>(Variable::velocity)),
        viscosity_(viscosity),
        upwind_(convection.upwind),
        eddy_(grid, faces_, subgrid),
        wall_model_(grid.boundaries(), viscosity) {
    const Layout layout = grid.layout();
    if (has_stress() || upwind_ > 0) frozen_ = {grid.device(), layout.cells, D};
    if (upwind_ > 0) sensor_ = {grid.device(), layout.cells_and_ghosts};
    if constexpr (!Faces::is_structured) {
      std::vector<Real> conductance = grid.viscous_coefficients();
      for (Real& value : conductance) value *= viscosity;
      conductance_ = {grid.device(), converted<T>(std::move(conductance))};
    }
  }

  /// It leaves the ghosts of u at the boundaries as the plain conditions make them.
  void update_viscosity(FieldView<T> u) override {
    set_ghosts(Backflow::extrapolated, u);
    if (has_stress()) {
      wall_model_.scale_ghosts(GhostUse::gradient, u);
      eddy_.update(u);
      find_stress(eddy_.values(), frozen_.view());
    }
    if (!wall_model_.is_used()) return;
    if (!has_stress()) grid_.exchange_halo(u, CoarseFine::slope);
    wall_model_.update(u);
    set_ghosts(Backflow::extrapolated, u);
  }

  void update_upwinding(FieldView<T> u, View<const T> f) override {
    if (upwind_ == 0) return;
    grid_.run(u, CoarseFine::neighbour, ExtremumSensor<Faces, D>{faces_, u, f, sensor_.view()});
    const AddUpwinding<Faces> kernel{faces_, {T(upwind_), sensor_.view()}, u, f, has_stress(), frozen_.view()};
    upwinding_ = grid_.run(FieldView<T>{sensor_.data()}, CoarseFine::neighbour, kernel);
  }

  void evaluate(const Stage<T>& stage) override {
    set_ghosts(Backflow::at_rest, stage.u);
    wall_model_.scale_ghosts(GhostUse::stress, stage.u);
    switch (stage.flux_kind) {
      case StageFlux::leading: return advance<StageFlux::leading>(stage);
      case StageFlux::following: return advance<StageFlux::following>(stage);
      default: return advance<StageFlux::given>(stage);
    }
  }

  SpectralRadii spectral_radii(FieldView<T> u, View<const T> f, RateWeights weights, FieldView<T> rates) override {
    const Bounds kernel{faces_, viscosity(), {faces_.is_irregular() ? u : FieldView<T>{}}, f, weights, rates};
    const auto totals = faces_.is_irregular() ? grid_.run(u, CoarseFine::neighbour, kernel)
                                              : reduce(grid_.device(), grid_.cells().rows(), kernel);
    return {totals.maximum(0), totals.maximum(1), totals.maximum(2)};
  }

  Vec3 force_on(Index boundary, FieldView<const T> u, View<const T> p) override {
    return grid_.boundaries().force_on(boundary, viscosity_, {}, u, p) + wall_model_.added_force(boundary, u);
  }

  void add_outputs(FieldView<T> u, FlowFields& fields) override { eddy_.add_outputs(u, fields); }

  EnergyRates energy_rates(const EnergyFields<T>& fields) override {
    if (faces_.is_irregular() && has_stress()) {
      if (molecular_.components() == 0) molecular_ = {grid_.device(), grid_.layout().cells, D};
      find_stress({}, molecular_.view());
    }
    const SumEnergyRates<Faces> kernel{faces_,         fields,           T(viscosity_), {0, 1, eddy_.values()},
                                       frozen_.view(), molecular_.view()};
    const auto totals = grid_.run(fields.u, CoarseFine::neighbour, kernel);
    const Real subgrid = totals.sum(1) + upwinding_.sum(1) + wall_model_.added_dissipation(fields.u);
    return {totals.sum(0), subgrid, totals.sum(2) + upwinding_.sum(0), totals.sum(3)};
  }

  const WallModel<T>& wall_model() const override { return wall_model_; }

  std::unique_ptr<ScalarTerms<T>> make_scalar_terms(const ScalarSettings& settings) override {
    return std::make_unique<FaceScalarTerms<Faces>>(grid_, settings, upwind_, eddy_.values());
  }

 private:
  bool has_stress() const { return eddy_.has_model() || (faces_.is_irregular() && viscosity_ > 0); }

  void set_ghosts(Backflow backflow, FieldView<T> u) {
    grid_.boundaries().set_velocity_ghosts(BoundaryValues::given, backflow, u);
  }

  Viscosity viscosity() const {
    if constexpr (Faces::is_structured) {
      return {T(viscosity_), 1, eddy_.values()};
    } else {
      return {conductance_.view()};
    }
  }

  void find_stress(View<const float> eddy, FieldView<Frozen> stress) {
    grid_.run(eddy_.tensors(), CoarseFine::common,
              DeferredStress<Faces>{faces_, Frozen(viscosity_), eddy_.tensors(), eddy, stress, conductance_.view()});
  }

  template <StageFlux Flux>
  void advance(const Stage<T>& stage) {
    grid_.run(stage.u, CoarseFine::neighbour, Advance<Flux>{faces_, viscosity(), frozen_.view(), stage});
  }

  typename Faces::Geometry& grid_;
  Faces faces_;
  Real viscosity_;
  Real upwind_;
  EddyViscosity<Faces> eddy_;
  WallModel<T> wall_model_;
  Array<T> conductance_;     ///< Of a mesh's faces.
  Field<Frozen> frozen_;     ///< The deferred stress and the upwinding. Empty if there is neither.
  Field<Frozen> molecular_;  ///< For the energy budget: that stress without the model's part.
  Array<T> sensor_;
  Totals<2> upwinding_;  ///< Of `AddUpwinding`.
};

}  // namespace eddyline
