/// `OnePhaseMomentum` on any kind of `Faces`.
#pragma once

#include "discretization/operators/implicit_product.hpp"
#include "discretization/operators/runge_kutta_stage.hpp"
#include "discretization/subgrid/eddy_viscosity.hpp"
#include "discretization/transport/deferred_terms.hpp"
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

  using DeferredTerms = FindDeferredTerms<Faces, Bounds>;
  template <class Order>
  using Advance = ConvectionDiffusion<Faces, UpwindedDiffusivity<T, Viscosity>, StageFlux::given, Order>;
  using Product = ImplicitOperator<Faces, D, UpwindedDiffusivity<T, Viscosity>>;
  using LevelConvection =
      std::conditional_t<Faces::is_structured, blocks::CorrectLevelConvection<T, Frozen, D>, TypeList<>>;

  template <class Order>
  using KernelsOf = TypeList<Advance<Order>, SumEnergyRates<Faces, Order>, HoldTerms<Faces, Order>,
                             TakeStage<Faces, Viscosity, StagePlace::first, Order>,
                             TakeStage<Faces, Viscosity, StagePlace::inner, Order>,
                             TakeStage<Faces, Viscosity, StagePlace::last, Order>>;

 public:
  using Kernels = TypeList<MolecularConductance<T>, LevelConvection, ForEachOrder<Faces, KernelsOf>, Product,
                           DeferredTerms, AddFilter<Faces>, Bounds, ExtremumSensor<Faces, D>, AddUpwinding<Faces>,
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

  void update_viscosity(FieldView<T> u) override { find_terms(u, u, {}, 0, {}); }

  SpectralRadii update_terms(FieldView<T> u, FieldView<T> lagged, View<const T> f, Real fastest,
                             RateWeights weights) override {
    const std::optional<SpectralRadii> radii = find_terms(u, lagged, f, fastest, weights);
    return radii ? *radii : spectral_radii(u, f, weights, {});
  }

  void complete_terms(View<const T> f) override {
    if (filter_ > 0) run_with_filter(AddFilter<Faces>{faces_, filtered_.view(), f, keeps_frozen(), frozen_.view()});
  }

  void hold_terms(View<const T> f, const PressureTerm<T>& pressure, FieldView<const T> balanced) override {
    const FieldView<T> held = held_terms();
    with_order(grid_, [&]<class Order>(const Order& order) {
      run_with_filter(HoldTerms<Faces, Order>{faces_, order, pressure, balanced, frozen(), filtered_.view(), f, held});
    });
  }

  void take_stage(StagePlace place, const RungeKuttaStage<T>& stage) override {
    if (place == StagePlace::first) return take_stage<StagePlace::first>(stage);
    if (place == StagePlace::inner) return take_stage<StagePlace::inner>(stage);
    take_stage<StagePlace::last>(stage);
  }

  FieldView<T> spare_field() override { return in_own_precision(filtered_, spare_, grid_.layout().cells_and_ghosts); }

  /// With upwinding it is of second order, like `multiply`.
  void evaluate(const Stage<T>& stage) override {
    grid_.boundaries().follow_flux(stage.flux, viscosity_);
    const auto run = [&]<class Order>(const Order& order) {
      run_stage(stage.u, Advance<Order>{faces_, order, {viscosity(), {1, stage.upwind}}, frozen(), stage});
    };
    stage.upwind ? run(SecondOrder{}) : with_order(grid_, run);
  }

  ImplicitSums multiply(const ImplicitProduct<T>& product) override {
    grid_.boundaries().set_velocity_ghosts(BoundaryValues::zero, product.r, GhostsFor::convection);
    wall_model_.scale_ghosts(GhostUse::stress, product.r, BoundaryValues::zero);
    return grid_.run(product.r, CoarseFine::interpolated, Product{faces_, {viscosity(), {1, product.upwind}}, product});
  }

  SpectralRadii spectral_radii(FieldView<T> u, View<const T> f, RateWeights weights, FieldView<T> rates) override {
    const Bounds kernel{faces_, viscosity(), {faces_.is_irregular() && weights.has_roughness ? u : FieldView<T>{}},
                        f,      weights,     rates};
    return SpectralRadii::of(kernel.motion.u ? grid_.run(u, CoarseFine::neighbour, kernel)
                                             : reduce(grid_.device(), grid_.cells().rows(), kernel));
  }

  Vec3 force_on(Index boundary, FieldView<const T> u, View<const T> p) override {
    const Totals<4> penalty = near_walls_ ? near_walls_->totals(grid_.boundaries().faces_of(boundary), u) : Totals<4>{};
    return grid_.boundaries().force_on(boundary, viscosity_, {}, u, p) + wall_model_.added_force(boundary, u) +
           Vec3{penalty.sum(0), penalty.sum(1), penalty.sum(2)};
  }

  void add_outputs(FieldView<T> u, const Selection& selection, FlowFields& fields) override {
    eddy_.add_outputs(u, selection, fields);
  }

  EnergyRates energy_rates(const EnergyFields<T>& fields) override {
    if (faces_.is_irregular() && has_stress()) {
      if (molecular_.components() == 0) molecular_ = {grid_.device(), grid_.layout().cells, D};
      grid_.run(eddy_.tensors(), CoarseFine::common, DeferredTerms{faces_, {}, {}, stress({}, molecular_.view())});
    }
    const auto totals = with_order(grid_, [&]<class Order>(const Order& order) {
      return grid_.run(fields.u, CoarseFine::interpolated,
                       SumEnergyRates<Faces, Order>{
                           faces_, order, fields, T(viscosity_), {0, 1, eddy_.values()}, frozen(), molecular_.view()});
    });
    const Real frozen_loss = near_walls_ ? near_walls_->totals(grid_.boundaries().all(), fields.u).sum(3) : 0;
    const Real subgrid = totals.sum(1) + upwinding_.sum(1) - frozen_loss + wall_model_.added_dissipation(fields.u);
    return {totals.sum(0), subgrid, totals.sum(2) + upwinding_.sum(0) + frozen_loss + filter_loss_, totals.sum(3)};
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

  FieldView<const Frozen> frozen() const { return has_frozen_ ? frozen_.view() : FieldView<const Frozen>{}; }
  /// For a term that is about to be added to it.
  bool keeps_frozen() { return std::exchange(has_frozen_, true); }

  /// The memory of `shared` if that has any and its type will do, and otherwise that of `own`.
  FieldView<T> in_own_precision(Field<Frozen>& shared, Field<T>& own, Offset size) {
    if constexpr (std::is_same_v<T, Frozen>) {
      if (shared.components() > 0) return shared.view();
    }
    if (own.components() == 0) own = {grid_.device(), size, D};
    return own.view();
  }
  FieldView<T> held_terms() { return in_own_precision(frozen_, held_, grid_.layout().cells); }

  template <StagePlace Place>
  void take_stage(const RungeKuttaStage<T>& stage) {
    if (Place == StagePlace::first) grid_.boundaries().follow_flux(stage.flux, viscosity_);
    with_order(grid_, [&]<class Order>(const Order& order) {
      run_stage(stage.u, TakeStage<Faces, Viscosity, Place, Order>{faces_, order, viscosity(), held_terms(), stage});
    });
  }

  template <class K>
  void run_stage(FieldView<T> u, const K& kernel) {
    grid_.boundaries().set_velocity_ghosts(BoundaryValues::given, u, GhostsFor::convection);
    wall_model_.scale_ghosts(GhostUse::stress, u);
    grid_.run(u, CoarseFine::interpolated, kernel);
  }

  /// It leaves the ghosts of u at the boundaries as the plain conditions make them. Without f there are only the
  /// viscous terms.
  std::optional<SpectralRadii> find_terms(FieldView<T> u, FieldView<T> lagged, View<const T> f, Real fastest,
                                          RateWeights weights) {
    std::optional<SpectralRadii> radii;
    set_ghosts(lagged);
    has_frozen_ = has_stress();
    const bool needs_gradient = has_stress() || (f && filter_ > 0);
    if (needs_gradient) {
      wall_model_.scale_ghosts(GhostUse::gradient, lagged);
      eddy_.update(lagged);
      const SpectralRadii found = follow_gradient(lagged, f, fastest, weights);
      if (Faces::is_structured) radii = found;
    }
    if (f && upwind_ > 0) add_upwinding(lagged, f);
    if (f && near_walls_) add_wall_convection(lagged, f, fastest);
    if (wall_model_.is_used()) {
      if (!needs_gradient) grid_.exchange_halo(lagged, CoarseFine::slope);
      wall_model_.update(lagged);
    }
    if (wall_model_.is_used() || u.data != lagged.data) set_ghosts(u);
    return radii;
  }

  DeferredStress<Faces> stress(View<const float> eddy, FieldView<Frozen> source) {
    return {faces_, Frozen(viscosity_), eddy_.tensors(), eddy, source, conductance_.view()};
  }

  /// Finds the stress, what the filter takes its differences of, and on blocks the radii.
  SpectralRadii follow_gradient(FieldView<T> u, View<const T> f, Real fastest, RateWeights weights) {
    DeferredTerms kernel{faces_};
    if (has_stress()) kernel.stress = stress(eddy_.values(), frozen_.view());
    if (f && filter_ > 0) kernel.gate = {T(filter_), T(fastest), u, eddy_.tensors(), f, filtered_.view()};
    if constexpr (Faces::is_structured) {
      kernel.bounds = {faces_, viscosity(), {}, f, weights};
      if (kernel.gate.f) grid_.stencil().rejoin_levels(u, CoarseFine::interpolated);
    }
    const auto totals = grid_.run(eddy_.tensors(), CoarseFine::common, kernel);
    if (kernel.gate.f) {
      filter_loss_ = totals.sum(2);
      filter_ghosts_->apply(filtered_.view());
      if (has_levels()) correct_level_convection(u, fastest);
    }
    return SpectralRadii::of(totals);
  }

  bool has_levels() const {
    if constexpr (Faces::is_structured) return grid_.cells().grid().forest.finest_level() > 0;
    return false;
  }

  void correct_level_convection(FieldView<T> u, Real fastest) {
    if constexpr (Faces::is_structured) {
      grid_.exchange_halo(filtered_.view(), CoarseFine::neighbour);
      for (const Array<blocks::CoarseFineFace>* faces : grid_.stencil().coarse_fine_faces()) {
        const LevelConvection correction{faces->view(), faces_, T(fastest), u, eddy_.tensors(), filtered_.view()};
        filter_loss_ += reduce(grid_.device(), {0, static_cast<Index>(faces->size())}, correction).sum(0);
      }
    }
  }

  /// With levels, the ghosts are in place.
  template <class K>
  void run_with_filter(const K& kernel) {
    if (filter_ == 0 || has_levels()) return launch(grid_.device(), grid_.cells().rows(), kernel);
    grid_.run(filtered_.view(), CoarseFine::neighbour, kernel);
  }

  void add_upwinding(FieldView<T> u, View<const T> f) {
    grid_.run(u, CoarseFine::neighbour, ExtremumSensor<Faces, D>{faces_, u, f, sensor_.view()});
    const AddUpwinding<Faces> kernel{faces_, {T(upwind_), sensor_.view()}, u, f, keeps_frozen(), frozen_.view()};
    upwinding_ = grid_.run(FieldView<T>{sensor_.data()}, CoarseFine::neighbour, kernel);
  }

  void add_wall_convection(FieldView<T> u, View<const T> f, Real fastest) {
    if constexpr (Faces::is_structured) {
      const bool is_kept = keeps_frozen();
      for (int i = 0; i < D && !is_kept; ++i)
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
  bool has_frozen_ = false;  ///< Whether it holds any of them.
  Field<Frozen> filtered_;
  Field<T> held_;
  Field<T> spare_;
  std::optional<RobinGhosts> filter_ghosts_;
  Real filter_loss_ = 0;
  Array<T> sensor_;
  Totals<2> upwinding_;  ///< Of `AddUpwinding`.
};

}  // namespace eddyline
