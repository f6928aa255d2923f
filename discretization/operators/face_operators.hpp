/// `Operators` on any kind of `Faces`.
#pragma once

#include <memory>
#include <optional>

#include "core/type_list.hpp"
#include "discretization/grids/geometry.hpp"
#include "discretization/operators/cell_gradient.hpp"
#include "discretization/operators/correction.hpp"
#include "discretization/operators/divergence.hpp"
#include "discretization/operators/gradient.hpp"
#include "discretization/operators/interpolation.hpp"

namespace eddyline {

template <class Faces, class T = typename Faces::Value, int D = Faces::dimension>
class FaceOperators : public Operators<T> {
  using Store = StoreGradient<T, D>;
  using FaceGradient = Divergence<Faces, StoredFlux<T>>;
  template <class Order>
  using PredictFluxes = Divergence<Faces, InterpolatedFlux<Faces, Order>, Order>;
  template <class Order>
  using KernelsOf =
      TypeList<Interpolate<Faces, Order>, PredictFluxes<Order>, Correct<Faces, Order>,
               CellGradient<Faces, PressureJump<T, Order>, Store>, CellGradient<Faces, ForceJump<T, D, Order>, Store>>;

 public:
  using Grid = typename Faces::Geometry;
  using Kernels = TypeList<FaceGradient, ForEachOrder<Faces, KernelsOf>,
                           std::conditional_t<Faces::is_structured, TypeList<>,
                                              TypeList<Gradient<Faces, D, T>, SkewGradient<Faces, Store>,
                                                       SkewGradient<Faces, CorrectCells<T, D>>>>>;

  explicit FaceOperators(std::shared_ptr<Grid> grid)
      : FaceOperators(grid, grid->template faces<T, D>(Variable::pressure)) {}

  FaceOperators(std::shared_ptr<Grid> grid, const Faces& faces) : grid_(std::move(grid)), faces_(faces) {
    if (faces.is_irregular()) scratch_ = {grid_->device(), grid_->layout().cells_and_ghosts, D * D + D};
  }

  Layout layout() const final { return grid_->layout(); }

  void interpolate(Real a, FieldView<T> u, BoundaryValues values, Real b, View<T> f) override {
    const FieldView<T> gathered = prepare_interpolation(u, values);
    with_order(*grid_, [&]<class Order>(const Order& order) {
      grid_->run(gathered, CoarseFine::face_value,
                 Interpolate<Faces, Order>{faces_, {order, T(a), u, scratch_tensors(), T(b), f}, f});
    });
  }

  FluxBalance divergence(Real a, View<const T> f, View<T> result, NormWeights weights) final {
    return balance_of(
        reduce(grid_->device(), grid_->cells().rows(), FaceGradient{faces_, {}, weights, {f}, T(a), result}));
  }

  FluxBalance subtract_face_gradient(Real a, View<T> p, View<const T> f, View<T> result, View<T> poisson_rhs,
                                     NormWeights weights) final {
    const FaceGradient kernel{faces_, {}, weights, {f}, -1, poisson_rhs, T(a), p, result};
    return balance_of(grid_->run(with_pressure_ghosts({p.data}), CoarseFine::slope, kernel));
  }

  void cell_gradient(View<T> p, FieldView<T> gradient) final {
    with_order(*grid_, [&]<class Order>(const Order& order) {
      apply_cell_gradient(faces_, with_pressure_ghosts({p.data}), CoarseFine::slope, PressureJump<T, Order>{order, p},
                          gradient);
    });
  }

  void set_pressure_ghosts(FieldView<T> pressures) final {
    grid_->exchange_halo(with_pressure_ghosts(pressures), CoarseFine::slope);
  }

  FluxBalance predict_fluxes(const FluxPrediction<T>& c) final {
    const FieldView<T> gathered = prepare_interpolation(c.v, BoundaryValues::given);
    return with_order(*grid_, [&]<class Order>(const Order& order) {
      const InterpolatedFlux<Faces, Order> flux{order, 1, c.v, scratch_tensors(), c.beta, c.f, c.theta, c.balanced};
      const PredictFluxes<Order> kernel{faces_, order, c.weights, flux, -1, c.poisson_rhs, c.theta, c.p, c.result};
      return balance_of(grid_->run(gathered, CoarseFine::face_value, kernel));
    });
  }

  CorrectionTotals correct(const Correction<T>& c) final {
    const View<T> p = c.pressures.component(0);
    const View<T> change = c.pressures.component(1);
    launch(grid_->device(), grid_->cells().rows(), UpdatePressure<T>{1 / c.dt, p, change});
    with_pressure_ghosts(c.pressures);
    if constexpr (!Faces::is_structured) {
      if (faces_.is_irregular()) {
        const Real squared_divergence = grid_
                                            ->run(c.pressures, CoarseFine::slope,
                                                  FaceGradient{faces_, {}, {}, {c.predicted}, 0, {}, c.dt, change, c.f})
                                            .sum(0);
        launch(grid_->device(), grid_->cells().rows(),
               first_factor_of(faces_, PressureJump<T, SecondOrder>{{}, change}));
        CorrectionTotals totals = apply_second_factor(faces_, CorrectCells<T, D>{c});
        totals.add(1, squared_divergence);
        return totals;
      }
    }
    // theta p_old + q = theta p + (dt - theta) change
    const T share = c.grad_p.data != nullptr ? 0 : c.theta / c.dt;
    return with_order(*grid_, [&]<class Order>(const Order& order) {
      return grid_->run(c.pressures, CoarseFine::slope,
                        Correct<Faces, Order>{{c}, faces_, order, {share, 1 - share, p, change}});
    });
  }

  /// Where the flux is given, the face has no force, as it has no gradient of the pressure.
  void balance(FieldView<T> force, View<T> on_faces, FieldView<T> in_cells, ForceGhosts ghosts) final {
    if (!force_ghosts_) force_ghosts_ = grid_->boundaries().ghosts_for(&BoundaryCondition::normal_velocity);
    if (grid_->cells().has_solids() && centres_.components() == 0) store_centres();
    if (ghosts == ForceGhosts::unset) force_ghosts_->apply(force);
    with_order(*grid_, [&]<class Order>(const Order& order) {
      apply_cell_gradient(grid_->template faces<T, D>(Variable::balanced_force), force, CoarseFine::common,
                          ForceJump<T, D, Order>{order, force, on_faces, centres_.view()}, in_cells);
    });
  }

 private:
  static FluxBalance balance_of(const Totals<2>& totals) { return {totals.sum(0), totals.sum(1)}; }

  /// Returns the field that the second factor of Gamma gathers from.
  FieldView<T> prepare_interpolation(FieldView<T> u, BoundaryValues values) {
    grid_->boundaries().set_velocity_ghosts(values, u);
    if constexpr (!Faces::is_structured) {
      if (faces_.is_irregular()) {
        grid_->run(u, CoarseFine::slope, Gradient<Faces, D, T>{faces_, u, scratch_tensors()});
        return scratch_tensors();
      }
    }
    return u;
  }

  void store_centres() {
    const Cells& cells = grid_->cells();
    std::vector<Vec3> centres(cells.count());
    const Vec3 corner = cells.lattices().frame.origin;  // A float could not tell centres apart far from the origin.
    for (Index row = 0; row < cells.count(); ++row) centres[row] = cells.label_of(row).centre - corner;
    centres_ = {cells.device(), layout().cells_and_ghosts, D};
    upload_vectors(centres, centres_);
    grid_->boundaries().zero_gradient().apply(centres_.view());
    grid_->exchange_halo(centres_.view(), CoarseFine::slope);
  }

  FieldView<T> with_pressure_ghosts(FieldView<T> p) const {
    grid_->boundaries().pressure().apply(p);
    return p;
  }

  template <class Jump>
  void apply_cell_gradient(const Faces& faces, FieldView<T> field, CoarseFine rule, const Jump& jump,
                           FieldView<T> gradient) {
    if constexpr (!Faces::is_structured) {
      if (faces.is_irregular()) {
        grid_->run(field, rule, first_factor_of(faces, jump));
        return apply_second_factor(faces, Store{gradient});
      }
    }
    grid_->run(field, rule, CellGradient<Faces, Jump, Store>{{gradient}, faces, jump});
  }

  template <class Jump>
  CellGradient<Faces, Jump, Store> first_factor_of(const Faces& faces, const Jump& jump) {
    return {{scratch_vectors()}, faces, jump, scratch_tensors()};
  }

  template <class Use>
  auto apply_second_factor(const Faces& faces, const Use& use) {
    return grid_->run(scratch_tensors(), CoarseFine::slope,
                      SkewGradient<Faces, Use>{use, faces, scratch_vectors(), scratch_tensors()});
  }

  FieldView<T> scratch_vectors() { return {scratch_.view().component(D * D).data, scratch_.view().stride, D}; }
  FieldView<T> scratch_tensors() { return {scratch_.view().data, scratch_.view().stride, D * D}; }

  std::shared_ptr<Grid> grid_;
  Faces faces_;
  Field<T> scratch_;  ///< Between the two factors of Gamma or of Gc. It holds nothing from one call to the next.
  std::optional<RobinGhosts> force_ghosts_;
  Field<T> centres_;  ///< See `ForceJump`.
};

}  // namespace eddyline
