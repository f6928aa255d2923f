/// The velocity gradient of each cell, and the subgrid model's eddy viscosity from it, in single precision.
#pragma once

#include "discretization/subgrid/gradient_results.hpp"
#include "discretization/subgrid/subgrid_models.hpp"

namespace eddyline {

/// Every call that is not `const` is collective. The ghosts of u at the boundaries must be set.
template <class Faces, class T = typename Faces::Value, int D = Faces::dimension>
class EddyViscosity {
 public:
  using Grid = typename Faces::Geometry;

  EddyViscosity(Grid& grid, const Faces& faces, const SubgridSettings& settings, Real viscosity = 0)
      : grid_(grid), faces_(faces), model_(model_of(settings, viscosity)) {
    if (has_model() || faces.is_irregular()) allocate();
  }

  bool has_model() const { return !std::holds_alternative<NoModel>(model_); }

  /// Lets `update` find the gradient even where no stress needs it.
  void keep_gradient() {
    if (tensors_.components() == 0) allocate();
  }

  /// The gradient, and after it the eddy viscosity if there is a model. They share their halo exchanges.
  FieldView<float> tensors() { return tensors_.view(); }

  /// Left out without a model. At the boundaries, its ghosts make it zero.
  View<const float> values() const { return has_model() ? tensors_.view().component(D * D) : View<const float>{}; }

  void update(FieldView<T> u) {
    const View<float> eddy = tensors().component(D * D);
    const auto apply = [&]<class Model>(const Model& model) {
      grid_.run(u, CoarseFine::slope, Gradient<Faces, D, float, Model>{faces_, u, tensors(), model, eddy});
      if constexpr (DynamicModel<Model>) Model::adjust(grid_, faces_, u, tensors(), model_state_);
    };
    std::visit(apply, model_);
    if (has_model()) grid_.boundaries().zero_value().apply(eddy);
  }

  /// Appends the eddy viscosity and Q. With a model, they are those of the last `update`.
  void add_outputs(FieldView<T> u, const Selection& selection, FlowFields& fields) {
    const bool is_kept = tensors_.components() > 0;
    keep_gradient();
    if (!has_model()) update(u);
    add_gradient_results(selection, tensors(), values(), fields);
    if (!is_kept) tensors_ = {};
  }

 private:
  void allocate() { tensors_ = {grid_.device(), grid_.layout().cells_and_ghosts, D * D + has_model()}; }

  Grid& grid_;
  Faces faces_;
  AnySubgridModel model_;
  Field<float> tensors_;
  Field<typename Faces::Frozen> model_state_;
};

template <class Faces>
struct SubgridKernels {
  template <class Model>
  static auto second_stage() {
    if constexpr (DynamicModel<Model>) {
      return typename Model::template Kernels<Faces>{};
    } else {
      return TypeList<>{};
    }
  }

  template <class Model>
  using Of = TypeList<Gradient<Faces, Faces::dimension, float, Model>, decltype(second_stage<Model>())>;

  /// What `EddyViscosity` launches.
  using All = ListTraits<SubgridModels>::Each<Of>;
};

}  // namespace eddyline
