/// `OnePhaseMomentum` on any kind of `Faces`.
#pragma once

#include "discretization/operators/convection_diffusion.hpp"
#include "discretization/operators/filter.hpp"
#include "discretization/operators/implicit_product.hpp"
#include "discretization/operators/stability.hpp"
#include "discretization/subgrid/eddy_viscosity.hpp"
#include "discretization/transport/energy_kernel.hpp"
#include "discretization/transport/face_scalar_terms.hpp"
#include "discretization/transport/level_convection.hpp"
#include "discretization/transport/wall_convection.hpp"
#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline {

template <class Faces, class T = typename Faces::Value, int D = Faces::dimension>
class FaceMomentum final : public OnePhaseMomentum<T> {
  using Frozen = typename Faces::Frozen;
  using Viscosity = std::conditional_t<Faces::is_structured, EddyDiffusivity<T>, StoredConductance<T>>;
  using Bounds = StabilityBounds<Faces, Viscosity, FluidMotion<T, D>>;

  template <StageFlux Flux>
  using Advance = ConvectionDiffusion<Faces, D, Viscosity, Flux>;
  using AdvanceUpwinded = ConvectionDiffusion<Faces, D, UpwindedDiffusivity<T, Viscosity>, StageFlux::given>;
  using Product = ImplicitOperator<Faces, D, UpwindedDiffusivity<T, Viscosity>>;
  using LevelConvection =
      std::conditional_t<Faces::is_structured, blocks::CorrectLevelConvection<T, Frozen, D>, TypeList<>>;

 public:
  using Kernels = TypeList<MolecularConductance<T>, LevelConvection, AdvanceUpwinded, Product, FindTwoCellWaves<Faces>,
                           AddFilter<Faces>, Advance<StageFlux::leading>, Advance<StageFlux::following>, Bounds,
                           DeferredStress<Faces>, ExtremumSensor<Faces, D>, AddUpwinding<Faces>, SumEnergyRates<Faces>,
                           typename SubgridKernels<Faces>::All, typename FaceScalarTerms<Faces>::Kernels>;

  /// The grid must outlive it.
  FaceMomentum(typename Faces::Geometry& grid, Real viscosity, const SubgridSettings& subgrid,
               const ConvectionSettings& convection)
      : grid_(grid),
        faces_(grid.template faces<T, D>(Variable::velocity)),
        viscosity_(viscosity),
        upwind_(convection.upwind),
        filter_(convection.filter),
        eddy_(grid, faces_, subgrid, viscosity),
        wall_model_(grid.boundaries(), viscosity) {
    const Layout layout = grid.layout();
    if (viscosity > 0) grid.boundaries().allow_for_curvature();
    if constexpr (Faces::is_structured) {
      if (blocks::WallConvection<T>::is_needed(grid)) near_walls_.emplace(grid, viscosity);
    }
    if (has_stress() || upwind_ > 0 || filter_ > 0 || near_walls_) frozen_ = {grid.device(), layout.cells, D};
    if (filter_ > 0) {
      eddy_.keep_gradient();
      filtered_ = {grid.device(), layout.cells_and_ghosts, D};
      filter_ghosts_ = grid.boundaries().ghosts_for(&BoundaryCondition::normal_velocity);
    }
    if (upwind_ > 0) sensor_ = {grid.device(), layout.cells_and_ghosts};
    if constexpr (!Faces::is_structured) {
      conductance_ = {grid.device(), layout.fluxes};
      const Range slots{0, static_cast<Index>(layout.fluxes)};
      launch(grid.device(), slots, MolecularConductance<T>{viscosity, faces_.a, conductance_.view()});
    }
  }

  void update_viscosity(FieldView<T> u) override { update_terms(u, u, {}, 0); }

  /// It leaves the ghosts of u at the boundaries as the plain conditions make them.
  void update_terms(FieldView<T> u, FieldView<T> lagged, View<const T> f, Real fastest) override {
    set_ghosts(lagged);
    const bool needs_gradient = has_stress() || (f && filter_ > 0);
    if (needs_gradient) {
      wall_model_.scale_ghosts(GhostUse::gradient, lagged);
      eddy_.update(lagged);
    }
    if (has_stress()) find_stress(eddy_.values(), frozen_.view());
    if (f && filter_ > 0) add_filter(lagged, f, fastest);
    if (f && upwind_ > 0) add_upwinding(lagged, f);
    if (f && near_walls_) add_wall_convection(lagged, f, fastest);
    if (wall_model_.is_used()) {
      if (!needs_gradient) grid_.exchange_halo(lagged, CoarseFine::slope);
      wall_model_.update(lagged);
    }
    if (wall_model_.is_used() || u.data != lagged.data) set_ghosts(u);
  }

  void evaluate(const Stage<T>& stage) override {
    if (stage.flux_kind != StageFlux::following) grid_.boundaries().follow_flux(stage.flux, viscosity_);
    grid_.boundaries().set_velocity_ghosts(BoundaryValues::given, stage.u, GhostsFor::convection);
    wall_model_.scale_ghosts(GhostUse::stress, stage.u);
    const auto run = [&](const auto& kernel) { grid_.run(stage.u, CoarseFine::interpolated, kernel); };
    switch (stage.flux_kind) {
      case StageFlux::leading: return run(Advance<StageFlux::leading>{faces_, viscosity(), frozen_.view(), stage});
      case StageFlux::following: return run(Advance<StageFlux::following>{faces_, viscosity(), frozen_.view(), stage});
      default: return run(AdvanceUpwinded{faces_, {viscosity(), {1, stage.upwind}}, frozen_.view(), stage});
    }
  }

  ImplicitSums multiply(const ImplicitProduct<T>& product) override {
    grid_.boundaries().set_velocity_ghosts(BoundaryValues::zero, product.r, GhostsFor::convection);
    wall_model_.scale_ghosts(GhostUse::stress, product.r, BoundaryValues::zero);
    return grid_.run(product.r, CoarseFine::interpolated, Product{faces_, {viscosity(), {1, product.upwind}}, product});
  }

  SpectralRadii spectral_radii(FieldView<T> u, View<const T> f, RateWeights weights, FieldView<T> rates) override {
    const Bounds kernel{faces_, viscosity(), {faces_.is_irregular() && weights.has_roughness ? u : FieldView<T>{}},
                        f,      weights,     rates};
    const auto totals = kernel.motion.u ? grid_.run(u, CoarseFine::neighbour, kernel)
                                        : reduce(grid_.device(), grid_.cells().rows(), kernel);
    return {totals.maximum(0), totals.maximum(1), totals.maximum(2)};
  }

  Vec3 force_on(Index boundary, FieldView<const T> u, View<const T> p) override {
    const Totals<4> penalty = near_walls_ ? near_walls_->totals(grid_.boundaries().faces_of(boundary), u) : Totals<4>{};
    return grid_.boundaries().force_on(boundary, viscosity_, {}, u, p) + wall_model_.added_force(boundary, u) +
           Vec3{penalty.sum(0), penalty.sum(1), penalty.sum(2)};
  }

  void add_outputs(FieldView<T> u, FlowFields& fields) override { eddy_.add_outputs(u, fields); }

  EnergyRates energy_rates(const EnergyFields<T>& fields) override {
    if (faces_.is_irregular() && has_stress()) {
      if (molecular_.components() == 0) molecular_ = {grid_.device(), grid_.layout().cells, D};
      find_stress({}, molecular_.view());
    }
    const SumEnergyRates<Faces> kernel{faces_,         fields,           T(viscosity_), {0, 1, eddy_.values()},
                                       frozen_.view(), molecular_.view()};
    const auto totals = grid_.run(fields.u, CoarseFine::interpolated, kernel);
    const Real frozen_loss =
        filter_loss_ + (near_walls_ ? near_walls_->totals(grid_.boundaries().all(), fields.u).sum(3) : 0);
    const Real subgrid = totals.sum(1) + upwinding_.sum(1) - frozen_loss + wall_model_.added_dissipation(fields.u);
    return {totals.sum(0), subgrid, totals.sum(2) + upwinding_.sum(0) + frozen_loss, totals.sum(3)};
  }

  FieldView<const Real> added_wall_forces() const override {
    return near_walls_ ? near_walls_->forces() : FieldView<const Real>{};
  }
  bool has_subgrid_model() const override { return eddy_.has_model(); }
  const WallModel<T>& wall_model() const override { return wall_model_; }

  std::unique_ptr<ScalarTerms<T>> make_scalar_terms(const ScalarSettings& settings) override {
    return std::make_unique<FaceScalarTerms<Faces>>(grid_, settings, eddy_.values());
  }

 private:
  bool has_stress() const { return eddy_.has_model() || (faces_.is_irregular() && viscosity_ > 0); }

  void set_ghosts(FieldView<T> u) { grid_.boundaries().set_velocity_ghosts(BoundaryValues::given, u); }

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

  void add_filter(FieldView<T> u, View<const T> f, Real fastest) {
    const FindTwoCellWaves<Faces> gate{faces_, T(filter_), T(fastest), u, eddy_.tensors(), f, filtered_.view()};
    if (!has_stress()) grid_.exchange_halo(eddy_.tensors(), CoarseFine::common);
    filter_loss_ = grid_.run(u, CoarseFine::interpolated, gate).sum(0);
    filter_ghosts_->apply(filtered_.view());
    const AddFilter<Faces> filter{faces_, filtered_.view(), f, has_stress(), frozen_.view()};
    if constexpr (Faces::is_structured) {
      if (grid_.cells().grid().forest.finest_level() > 0) {
        grid_.exchange_halo(filtered_.view(), CoarseFine::neighbour);
        for (const Array<blocks::CoarseFineFace>* faces : grid_.stencil().coarse_fine_faces()) {
          const LevelConvection correction{faces->view(), faces_, T(fastest), u, eddy_.tensors(), filtered_.view()};
          filter_loss_ += reduce(grid_.device(), {0, static_cast<Index>(faces->size())}, correction).sum(0);
        }
        return launch(grid_.device(), grid_.cells().rows(), filter);
      }
    }
    grid_.run(filtered_.view(), CoarseFine::neighbour, filter);
  }

  void add_upwinding(FieldView<T> u, View<const T> f) {
    grid_.run(u, CoarseFine::neighbour, ExtremumSensor<Faces, D>{faces_, u, f, sensor_.view()});
    const AddUpwinding<Faces> kernel{faces_, {T(upwind_), sensor_.view()}, u,
                                     f,      has_stress() || filter_ > 0,  frozen_.view()};
    upwinding_ = grid_.run(FieldView<T>{sensor_.data()}, CoarseFine::neighbour, kernel);
  }

  void add_wall_convection(FieldView<T> u, View<const T> f, Real fastest) {
    if constexpr (Faces::is_structured) {
      for (int i = 0; i < D && !has_stress() && filter_ == 0 && upwind_ == 0; ++i)
        launch(grid_.device(), grid_.cells().rows(), Axpy<Frozen>{{}, {}, frozen_.view().component(i)});
      near_walls_->add(u, f, fastest, frozen_.view());
    }
  }

  typename Faces::Geometry& grid_;
  Faces faces_;
  Real viscosity_;
  Real upwind_;
  Real filter_;
  EddyViscosity<Faces> eddy_;
  WallModel<T> wall_model_;
  std::optional<blocks::WallConvection<T>> near_walls_;
  Array<T> conductance_;     ///< Of a mesh's faces.
  Field<Frozen> frozen_;     ///< The deferred terms. Empty if there is none.
  Field<Frozen> molecular_;  ///< For the energy budget: that stress without the model's part.
  Field<Frozen> filtered_;
  std::optional<RobinGhosts> filter_ghosts_;
  Real filter_loss_ = 0;
  Array<T> sensor_;
  Totals<2> upwinding_;  ///< Of `AddUpwinding`.
};

}  // namespace eddyline
