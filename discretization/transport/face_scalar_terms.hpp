/// `ScalarTerms` on any kind of `Faces`.
#pragma once

#include "core/type_list.hpp"
#include "discretization/grids/geometry.hpp"
#include "discretization/operators/convection_diffusion.hpp"
#include "discretization/operators/deferred_diffusion.hpp"
#include "discretization/operators/gradient.hpp"
#include "discretization/operators/stability.hpp"
#include "discretization/operators/upwinding.hpp"
#include "discretization/transport/momentum.hpp"

namespace eddyline {

/// A scalar takes half steps of Runge-Kutta 3. Its motion includes the frequency of gravity waves,
/// sqrt(buoyancy |grad x|), and its extreme is its buoyancy.
template <class T>
struct ScalarMotion {
  static constexpr std::string_view name = "scalar_rates";
  T upwind;
  T buoyancy;
  T reference;
  View<const T> x;

  static bool reads_area() { return false; }
  static double bytes() { return sizeof(T); }

  template <class Row, class Cell>
  HOST_DEVICE Lanes<T, Row> bound(Row row, const Cell& cell, const Lanes<T, Row>& convection) const {
    const auto own = x[row];
    Lanes<T, Row> squares = 0;
    cell.for_each_link(VISIT_FACE { squares += face.viscous_coefficient() * square(x[face.neighbour()] - own); });
    return fmax(((1 + upwind) / 3) * convection, sqrt(buoyancy * sqrt(cell.per_volume(squares))));
  }

  template <class Row>
  HOST_DEVICE Lanes<T, Row> extreme(Row row) const {
    return buoyancy * fabs(x[row] - reference);
  }
};

template <class Faces, class T = typename Faces::Value, int D = Faces::dimension>
class FaceScalarTerms final : public ScalarTerms<T> {
  using Advance = ConvectionDiffusion<Faces, 1, UpwindedDiffusivity<T>, StageFlux::given>;
  using Bounds = StabilityBounds<Faces, EddyDiffusivity<T>, ScalarMotion<T>>;

 public:
  using Kernels = TypeList<
      Advance, Bounds, ExtremumSensor<Faces, 1>,
      std::conditional_t<Faces::is_structured, TypeList<>, TypeList<Gradient<Faces, 1, T>, DeferredScalarFlux<Faces>>>>;

  FaceScalarTerms(typename Faces::Geometry& grid, const ScalarSettings& settings, Real upwind, View<const float> eddy)
      : grid_(grid),
        faces_(grid.template faces<T, D>(Variable::scalar)),
        diffusivity_{T(settings.diffusivity), T(1 / settings.turbulent_prandtl), eddy},
        motion_{T(upwind), T(norm(settings.buoyancy)), T(settings.reference)} {
    const Layout layout = grid.layout();
    if (upwind > 0) sensor_ = {grid.device(), layout.cells_and_ghosts};
    if (!faces_.is_irregular()) return;
    gradient_ = {grid.device(), layout.cells_and_ghosts, D};
    corrected_source_ = {grid.device(), layout.cells};
  }

  View<const T> prepare(View<T> x, View<const T> f, View<const T> source) override {
    const FieldView<T> field{x.data};
    if (motion_.upwind > 0) {
      run(field, ExtremumSensor<Faces, 1>{faces_, field, f, sensor_.view()});
      grid_.exchange_halo(FieldView<T>{sensor_.data()}, CoarseFine::neighbour);
    }
    if constexpr (!Faces::is_structured) {
      if (faces_.is_irregular()) {
        run(field, Gradient<Faces, 1, T>{faces_, field, gradient_.view()});
        run(gradient_.view(),
            DeferredScalarFlux<Faces>{faces_, diffusivity_, gradient_.view(), source, corrected_source_.view()});
        return corrected_source_.view();
      }
    }
    return source;
  }

  void evaluate(const Stage<T>& stage) override {
    run(stage.u, Advance{faces_, {diffusivity_, {motion_.upwind, sensor_.view()}}, {}, stage});
  }

  ScalarLimits limits(View<T> x, View<const T> f, FieldView<T> rates) override {
    motion_.x = x;
    const auto totals = run({x.data}, Bounds{faces_, diffusivity_, motion_, f, {1, 1 / 4.4}, rates});
    return {totals.maximum(0), totals.maximum(3)};
  }

 private:
  template <class K>
  auto run(FieldView<T> field, const K& kernel) {
    return grid_.run(field, CoarseFine::neighbour, kernel);
  }

  typename Faces::Geometry& grid_;
  Faces faces_;
  EddyDiffusivity<T> diffusivity_;
  ScalarMotion<T> motion_;
  Array<T> sensor_;
  Field<T> gradient_;
  Array<T> corrected_source_;
};

}  // namespace eddyline
