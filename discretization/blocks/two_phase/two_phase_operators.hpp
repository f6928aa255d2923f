/// The operators of two phases. Gamma weighs the two cells of a face by their mass, and G is over the face's density.
/// Gc, the mean of a cell's faces, is then still their transpose: the projection keeps momentum and adds no energy.
/// R is the viscous acceleration alone, since the volume of fluid does the transport. Every call is collective.
#pragma once

#include "discretization/blocks/block_operators.hpp"
#include "discretization/blocks/poisson/block_solver.hpp"
#include "discretization/blocks/transport.hpp"
#include "discretization/blocks/two_phase/mixture_kernels.hpp"
#include "discretization/blocks/two_phase/viscous_kernels.hpp"
#include "discretization/blocks/two_phase/volume_of_fluid.hpp"

namespace eddyline::blocks {

template <int D>
class TwoPhaseOperators final : public BlockOperators<D> {
 public:
  TwoPhaseOperators(std::unique_ptr<FlowGeometry> made, const FlowSettings& settings, const std::vector<Vec3>& probes);

  VolumeOfFluid<D>& liquid() { return liquid_; }
  MovingPreconditioner& preconditioner() { return *solver_.preconditioner; }

  /// Derives the densities, the force on the interface and the pressure matrix from the present fraction.
  void follow_liquid();
  /// f = kept f + dt a, where a is that force's acceleration of the faces. `grad_p` loses that of the cells.
  void add_interface_force(Real kept, Real dt, View<Real> f, FieldView<Real> grad_p);
  /// Renews what `observe_phases` gives, and returns the sum of V rho |u|^2 / 2.
  Real measure(FieldView<const Real> u);

  Real reference_density() const override { return phases_.liquid.density; }
  LinearSolver& pressure_solver() override { return *solver_.solver; }
  Drives drives() const override;

  void update_viscosity(FieldView<Real> u) override;
  void evaluate(const Stage& stage) override;
  void map_to_faces(Real a, FieldView<Real> u, BoundaryValues values, Real b, View<Real> f) override;
  Real correct_cells(const CellCorrection& correction) override;
  FastestRates fastest_rates(FieldView<Real> u, View<const Real> f, RateWeights weights,
                             FieldView<Real> rates) override;

  Vec3 force_on(Index boundary, FieldView<const Real> u, View<const Real> p) override;
  View<const Real> whole_pressure(View<const Real> p) override;
  std::vector<Real> liquid_fractions() const override { return liquid_.fraction().download(0, this->layout().cells); }
  Real capillary_rate() const override;
  std::vector<std::uint8_t> interface_marks() override { return liquid_.interface_marks(); }
  std::optional<PhaseObservation> observe_phases() const override { return observed_; }
  void derive_fields(FieldView<Real> u, FlowFields& fields) override;

 private:
  using BlockOperators<D>::boundaries;
  using BlockOperators<D>::geometry;
  using BlockOperators<D>::leaves;
  using BlockOperators<D>::stencil;

  CoefficientView<Real> coefficients() const override;
  Placing<D> placing() const;
  MixtureViscosity<D> viscosity() const;
  Real finest_size() const;
  void store_sites();
  void store_boundaries();
  void update_fluidity(FieldView<Real> u);

  Device& device_;
  TwoPhaseSettings phases_;
  Mixture mixture_;
  Gravity<D> gravity_;
  AnyEddyViscosity model_;
  VolumeOfFluid<D> liquid_;
  Array<LeafSite> sites_;
  Array<float> wetting_;
  Array<FaceCopy> outflow_faces_;
  Array<Real> outflow_potentials_;
  Array<BearingFace> bearing_faces_;  ///< All boundary faces. An outflow's have no load.

  Field<Real> cells_;  ///< Of `InterfacePotential`.
  Array<Index> all_leaves_;
  Array<Real> coefficients_;
  Array<Real> potentials_;
  Field<Real> scratch_;
  MovingSolver solver_;

  DeviceCoefficients<float> weights_;
  WallLinks walls_;
  Field<float> tensors_;  ///< The velocity gradient, and then the fluidity.
  Field<float> source_;
  PhaseObservation observed_;
};

extern template class TwoPhaseOperators<2>;
extern template class TwoPhaseOperators<3>;

}  // namespace eddyline::blocks
