/// The liquid's fraction of each cell, and its transport together with momentum. Every call is collective.
#pragma once

#include "discretization/fields/clock.hpp"
#include "discretization/grids/blocks/block_geometry.hpp"
#include "discretization/grids/blocks/fractions.hpp"
#include "discretization/grids/blocks/leaves/refluxing.hpp"
#include "discretization/grids/blocks/leaves/wide_stencil.hpp"
#include "discretization/physics/two_phase/cut_inertia_kernels.hpp"
#include "discretization/physics/two_phase/cut_liquid.hpp"
#include "discretization/physics/two_phase/sweep_kernels.hpp"

namespace eddyline::blocks {

template <int D>
class VolumeOfFluid {
 public:
  /// `entering` is, for each boundary, the region through which liquid would enter.
  VolumeOfFluid(BlockGeometry& geometry, const Mixture& mixture, const std::vector<UnsteadyFunction>& entering);

  /// Throws `InputError` if the region's function is not a number.
  void fill(const Points& centres, const UnsteadyFunction& liquid);
  void set(const std::vector<Real>& fractions);
  /// With room for the ghosts of the seven-point stencil.
  const Array<Real>& fraction() const { return fraction_; }
  Array<Real>& fraction() { return fraction_; }

  const CutLiquid<D>& cuts() const { return cuts_; }
  CutInertia<D> cut_inertia(Real dt, View<const Real> f, View<const float> fluidity) const {
    return {cuts_.cells(), mixture_, dt, f, fraction_.view(), fluidity};
  }
  WideStencil& wide() { return wide_; }
  /// The same fraction, for the wide stencil.
  FieldView<Real> wide_fraction() { return {carried_.view().data}; }
  /// See `MarkInterface`.
  std::vector<std::uint8_t> interface_marks();

  /// `carry` takes a copy of its u here, and leaves what it has made of that.
  FieldView<Real> velocity() { return {carried_.view().component(1).data, carried_.view().stride, D}; }

  /// Carries the fraction and u with the flux f, through the step that `clock` ends. Each second step takes the axes in
  /// the reverse order of the one before. The mixed cells give back the volume that the residual of f would add.
  void carry(const Clock& clock, View<const Real> f, View<const float> fluidity, FieldView<Real> u);

 private:
  /// Those of the inflows and outflows, across one axis.
  struct OpenFaces {
    Array<OpenFace> faces;
    Array<Lattice> lattices;                                 ///< One for each face.
    std::vector<std::pair<Index, RegionFractions>> regions;  ///< Of each boundary, with its first face.
    Array<Real> given_fraction;
  };

  void find_open_faces(const std::vector<UnsteadyFunction>& entering);
  void evaluate_inflows(Real time);
  /// Returns the volume of liquid that leaves the rank's open faces.
  template <int Axis>
  Real sweep(Real dt, View<const Real> f, FieldView<Real> u);

  BlockGeometry& geometry_;
  const Boundaries& boundaries_;
  Mixture mixture_;
  Device& device_;
  WideStencil wide_;
  CutLiquid<D> cuts_;
  Array<Real> fraction_;
  Field<Real> carried_;
  Field<Real> crossing_;
  Array<std::uint8_t> marks_;
  std::vector<Refluxing> refluxing_;  ///< For each axis.
  std::array<OpenFaces, D> open_;
  bool varies_in_time_ = false;  ///< Whether what enters does.
  bool has_evaluated_ = false;
};

extern template class VolumeOfFluid<2>;
extern template class VolumeOfFluid<3>;

}  // namespace eddyline::blocks
