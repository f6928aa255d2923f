/// `Operators` on any kind of `Faces`.
#pragma once

#include <memory>
#include <optional>

#include "core/type_list.hpp"
#include "discretization/grids/geometry.hpp"
#include "discretization/operators/cell_gradient.hpp"
#include "discretization/operators/divergence.hpp"
#include "discretization/operators/gradient.hpp"
#include "discretization/operators/interpolation.hpp"

namespace eddyline {

template <class Faces, class T = typename Faces::Value, int D = Faces::dimension>
class FaceOperators : public Operators<T> {
 public:
  using Grid = typename Faces::Geometry;

  explicit FaceOperators(std::shared_ptr<Grid> grid)
      : FaceOperators(grid, grid->template faces<T, D>(Variable::pressure)) {}

  FaceOperators(std::shared_ptr<Grid> grid, const Faces& faces) : grid_(std::move(grid)), faces_(faces) {
    if (faces.is_irregular()) scratch_ = {grid_->device(), grid_->layout().cells_and_ghosts, D * D + D};
  }

  Layout layout() const final { return grid_->layout(); }

  void interpolate(Real a, FieldView<T> u, BoundaryValues values, Real b, View<T> f) override {
    grid_->boundaries().set_velocity_ghosts(values, u);
    const FieldView<T> gradient = scratch_tensors();
    if constexpr (!Faces::is_structured) {
      if (faces_.is_irregular()) grid_->run(u, CoarseFine::slope, Gradient<Faces, D, T>{faces_, u, gradient});
    }
    grid_->run(faces_.is_irregular() ? gradient : u, CoarseFine::face_value,
               Interpolate<Faces>{faces_, T(a), u, gradient, T(b), f});
  }

  FluxBalance divergence(Real a, View<const T> f, View<T> result, NormWeights weights) final {
    const auto totals =
        reduce(grid_->device(), grid_->cells().rows(), Divergence<Faces, false>{faces_, weights, f, T(a), result});
    return {totals.sum(0), totals.sum(1)};
  }

  FluxBalance subtract_face_gradient(Real a, View<T> p, View<const T> f, View<T> result, View<T> poisson_rhs,
                                     NormWeights weights) final {
    const Divergence<Faces, true> kernel{faces_, weights, f, -1, poisson_rhs, T(a), p, result};
    const auto totals = grid_->run(with_pressure_ghosts(p), CoarseFine::slope, kernel);
    return {totals.sum(0), totals.sum(1)};
  }

  void cell_gradient(View<T> p, FieldView<T> gradient) final {
    apply_cell_gradient(faces_, with_pressure_ghosts(p), CoarseFine::slope, PressureJump<T>{p},
                        StoreGradient<T, D>{gradient});
  }

  Totals<1, 1> correct_cells(const CellCorrection<T>& c) final {
    return apply_cell_gradient(faces_, with_pressure_ghosts(c.q), CoarseFine::slope, PressureJump<T>{c.q},
                               CorrectCells<T, D>{c});
  }

  /// Where the flux is given, the face has no force, as it has no gradient of the pressure.
  void balance(FieldView<T> force, View<T> on_faces, FieldView<T> in_cells, ForceGhosts ghosts) final {
    if (!force_ghosts_) force_ghosts_ = grid_->boundaries().ghosts_for(&BoundaryCondition::normal_velocity);
    if (grid_->cells().has_solids() && centres_.components() == 0) store_centres();
    if (ghosts == ForceGhosts::unset) force_ghosts_->apply(force);
    apply_cell_gradient(grid_->template faces<T, D>(Variable::balanced_force), force, CoarseFine::common,
                        ForceJump<T, D>{force, on_faces, centres_.view()}, StoreGradient<T, D>{in_cells});
  }

 private:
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

  FieldView<T> with_pressure_ghosts(View<T> p) const {
    grid_->boundaries().pressure().apply(p);
    return {p.data};
  }

  template <class Jump, class Use>
  auto apply_cell_gradient(const Faces& faces, FieldView<T> field, CoarseFine rule, const Jump& jump, const Use& use) {
    if constexpr (!Faces::is_structured) {
      if (faces.is_irregular()) {
        const FieldView<T> moments = scratch_tensors();
        const FieldView<T> first_factor{scratch_.view().component(D * D).data, moments.stride, D};
        grid_->run(field, rule, CellGradient<Faces, Jump, StoreGradient<T, D>>{{first_factor}, faces, jump, moments});
        return grid_->run(moments, rule, SkewGradient<Faces, Use>{use, faces, first_factor, moments});
      }
    }
    return grid_->run(field, rule, CellGradient<Faces, Jump, Use>{use, faces, jump});
  }

  FieldView<T> scratch_tensors() { return {scratch_.view().data, scratch_.view().stride, D * D}; }

  std::shared_ptr<Grid> grid_;
  Faces faces_;
  Field<T> scratch_;  ///< Between the two factors of Gamma or of Gc. It holds nothing from one call to the next.
  std::optional<RobinGhosts> force_ghosts_;
  Field<T> centres_;  ///< See `ForceJump`.
};

/// What it launches.
template <class Faces, class T = typename Faces::Value, int D = Faces::dimension>
using OperatorKernels =
    TypeList<Interpolate<Faces>, Divergence<Faces, false>, Divergence<Faces, true>,
             CellGradient<Faces, PressureJump<T>, StoreGradient<T, D>>,
             CellGradient<Faces, PressureJump<T>, CorrectCells<T, D>>,
             CellGradient<Faces, ForceJump<T, D>, StoreGradient<T, D>>,
             std::conditional_t<Faces::is_structured, TypeList<>,
                                TypeList<Gradient<Faces, D, T>, SkewGradient<Faces, StoreGradient<T, D>>,
                                         SkewGradient<Faces, CorrectCells<T, D>>>>>;

}  // namespace eddyline
