/// The part of `FaceTerms` that is the same on every grid.
#pragma once

#include "discretization/incompressible/boundaries.hpp"
#include "discretization/les/face_kernels.hpp"

namespace eddyline {

/// `Runner::run(field, kernel)` renews the field's ghosts, as its neighbours' values, and runs the kernel on all cells.
template <class Faces, class Runner>
class SharedFaceTerms : public FaceTerms {
  static constexpr int D = Faces::dimension;
  using Stored = typename Faces::Stored;

 public:
  void adjust_eddy_viscosity(FieldView<Real> u) final {
    if (products_.components() == 0) return;
    for (int i = 0; i <= D * D; ++i) boundaries().mirror_evenly(stress_.tensors.component(i));
    runner_.run(stress_.tensors, GermanoProducts<Faces>{faces(), u, stress_.tensors, eddy(), products_.view()});
    runner_.run(products_.view(), DynamicViscosity<Faces>{faces(), products_.view(), eddy()});
  }

  Real add_upwinding(FieldView<Real> u, View<const Real> f) final {
    runner_.run(u, FindRoughness<Faces, D>{faces(), u, f, roughness_.view()});
    const AddUpwinding<Faces> kernel{faces(), blend(), u, f, stress_.is_renewed, stress_.source};
    return runner_.run(FieldView<Real>{roughness_.data()}, kernel).sum(0);
  }

  EnergyRates energy_rates(const EnergyFields& fields) final {
    const BodyForce& force = operators_.force();
    const auto totals =
        runner_.run(fields.u, SumEnergyRates<Faces>{faces(), fields, boundaries().viscosity(), eddy(),
                                                    stress_.is_renewed ? stress_.source : FieldView<Stored>{},
                                                    molecular_source(), force.field(), force.uniform()});
    return {totals.sum(0), totals.sum(1), totals.sum(2), totals.sum(3)};
  }

  View<const Real> prepare_scalar(View<Real> x, View<const Real> f, View<const Real> source) override {
    if (upwind_ == 0) return source;
    runner_.run(FieldView<Real>{x.data},
                FindRoughness<Faces, 1>{faces(), FieldView<Real>{x.data}, f, roughness_.view()});
    runner_.renew_ghosts(FieldView<Real>{roughness_.data()});
    return source;
  }

  void evaluate(const ScalarStage& stage) final {
    runner_.run(FieldView<Real>{stage.x.data}, AdvanceScalar<Faces>{scalar_faces(), diffusivity(), blend(), stage});
  }

  ScalarLimits scalar_limits(View<Real> x, View<const Real> f, FieldView<Real> rates) final {
    const ScalarRates<Faces> kernel{
        scalar_faces(), diffusivity(), upwind_, norm(scalar_.buoyancy), scalar_.reference, x, f, rates};
    const auto totals = runner_.run(FieldView<Real>{x.data}, kernel);
    return {totals.maximum(0), totals.maximum(2)};
  }

 protected:
  SharedFaceTerms(Runner runner, const StressFields<Stored>& stress, Operators& operators, const FlowSettings& settings)
      : runner_(runner),
        stress_(stress),
        operators_(operators),
        upwind_(settings.upwind),
        scalar_(settings.scalar.value_or(ScalarSettings{})) {
    const Index length = operators.layout().cells_and_ghosts;
    if (settings.eddy_model == EddyModel::dynamic) products_ = {boundaries().device(), length, 2};
    if (upwind_ > 0) roughness_ = {boundaries().device(), length};
  }

  virtual Faces faces() const = 0;
  virtual Faces scalar_faces() const { return faces(); }
  /// The part of the stress's source that is not the model's, if there is any.
  virtual FieldView<const Stored> molecular_source() { return {}; }

  const Boundaries& boundaries() const { return operators_.boundaries(); }
  const ScalarSettings& scalar() const { return scalar_; }
  Diffusivity<Stored> diffusivity() const { return {scalar_.diffusivity, 1 / scalar_.turbulent_prandtl, eddy()}; }

 private:
  View<Stored> eddy() const {
    return stress_.tensors.data != nullptr ? stress_.tensors.component(D * D) : View<Stored>{};
  }
  Blend blend() const { return {upwind_, roughness_.view()}; }

  Runner runner_;
  StressFields<Stored> stress_;
  Operators& operators_;
  Real upwind_;
  ScalarSettings scalar_;
  Field<Stored> products_;
  Array<Real> roughness_;
};

}  // namespace eddyline
