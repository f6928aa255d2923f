/// `ScalarTerms` on any kind of `Faces`.
#pragma once

#include "core/type_list.hpp"
#include "discretization/grids/geometry.hpp"
#include "discretization/operators/deferred_diffusion.hpp"
#include "discretization/transport/scalar_fluxes.hpp"
#include "discretization/transport/transport_settings.hpp"

namespace eddyline {

template <class Faces, class T = typename Faces::Value, int D = Faces::dimension>
class FaceScalarTerms final : public ScalarTerms<T> {
 public:
  using Kernels = TypeList<
      SurveyScalar<Faces>, LimitSlopes<Faces>, AdvanceScalar<Faces>, ScalarProduct<Faces>, FindScalarLimits<Faces>,
      std::conditional_t<Faces::is_structured, TypeList<>, TypeList<Gradient<Faces, 1, T>, DeferredScalarFlux<Faces>>>>;

  FaceScalarTerms(typename Faces::Geometry& grid, const ScalarSettings& settings, View<const float> eddy)
      : grid_(grid),
        faces_(grid.template faces<T, D>(Variable::scalar)),
        diffusivity_{T(settings.diffusivity), T(1 / settings.turbulent_prandtl), eddy},
        buoyancy_(T(norm(settings.buoyancy))),
        reference_(T(settings.reference)),
        slopes_(grid.device(), grid.layout().cells_and_ghosts, D) {
    if (faces_.is_irregular()) corrected_source_ = {grid.device(), grid.layout().cells};
  }

  ScalarSurvey survey(const ScalarCoefficients<T>& coefficients, View<T> x, T mean) override {
    return run(x, SurveyScalar<Faces>{with(coefficients), x, mean});
  }

  View<const T> corrected_source([[maybe_unused]] View<T> x, View<const T> source) override {
    if constexpr (!Faces::is_structured) {
      if (faces_.is_irregular()) {
        const FieldView<T> gradient = slopes_.view();
        run(x, Gradient<Faces, 1, T>{faces_, FieldView<T>{x.data}, gradient});
        grid_.run(gradient, CoarseFine::neighbour,
                  DeferredScalarFlux<Faces>{faces_, diffusivity_, gradient, source, corrected_source_.view()});
        return corrected_source_.view();
      }
    }
    return source;
  }

  void reconstruct(const ScalarCoefficients<T>& coefficients, View<T> x) override {
    run(x, LimitSlopes<Faces>{with(coefficients), FieldView<T>{x.data}, slopes_.view()});
    grid_.exchange_halo(slopes_.view(), CoarseFine::neighbour);
  }

  Real evaluate(const ScalarCoefficients<T>& coefficients, const ScalarStage<T>& stage) override {
    if (stage.convected.data != stage.w.data)
      grid_.exchange_halo(FieldView<T>{stage.convected.data}, CoarseFine::neighbour);
    return run(stage.w, AdvanceScalar<Faces>{with(coefficients), slopes_.view(), stage}).sum(0);
  }

  ImplicitSums multiply(const ScalarCoefficients<T>& coefficients, const ImplicitProduct<T>& product) override {
    return grid_.run(product.r, CoarseFine::neighbour, ScalarProduct<Faces>{with(coefficients), product});
  }

  ScalarLimits limits(View<T> x, FieldView<T> rates) override {
    const auto totals = run(x, FindScalarLimits<Faces>{faces_, diffusivity_, buoyancy_, reference_, x, rates});
    return {totals.maximum(0), totals.maximum(1), totals.sum(0), totals.sum(1)};
  }

 private:
  ScalarFaces<Faces> with(const ScalarCoefficients<T>& coefficients) const {
    return {faces_, diffusivity_, coefficients};
  }

  template <class K>
  auto run(View<T> x, const K& kernel) {
    return grid_.run(FieldView<T>{x.data}, CoarseFine::neighbour, kernel);
  }

  typename Faces::Geometry& grid_;
  Faces faces_;
  EddyDiffusivity<T> diffusivity_;
  T buoyancy_;
  T reference_;
  Field<T> slopes_;  ///< Before the stages, it serves for the gradient of the correction.
  Array<T> corrected_source_;
};

}  // namespace eddyline
