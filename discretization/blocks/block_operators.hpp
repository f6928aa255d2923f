/// The operators that are the same on blocks for one phase and for two.
#pragma once

#include <memory>
#include <vector>

#include "discretization/blocks/coupling_kernels.hpp"
#include "discretization/blocks/flow_geometry.hpp"
#include "discretization/incompressible/shared_operators.hpp"

namespace eddyline::blocks {

template <int D>
class BlockOperators : public SharedOperators {
  template <Kernel K>
  auto run_on_pressure(View<Real> p, const K& kernel) {
    boundaries().mirror_pressure(p);
    return stencil().run(FieldView<Real>{p.data}, Crossing::slope, kernel);
  }

 public:
  Layout layout() const override { return geometry_->layout(); }
  Real total_volume() const override { return geometry_->total_volume(); }

  FluxBalance subtract_face_gradient(Real a, View<Real> p, View<const Real> f, View<Real> result,
                                     View<Real> deficit) override {
    const auto totals = run_on_pressure(
        p,
        SubtractFaceGradient<D>{leaves(), coefficients(), pressure_solver().norm_weights(), a, p, f, result, deficit});
    return {.squared_divergence = totals.sum(0), .squared_throughflow = totals.sum(1)};
  }
  void cell_gradient(View<Real> p, FieldView<Real> gradient) override {
    run_on_pressure(p, CellGradient<D>{leaves(), coefficients(), p, gradient});
  }
  Real correct_cells(const CellCorrection& correction) override {
    return run_on_pressure(correction.q, CorrectCells<D>{leaves(), coefficients(), correction}).sum(0);
  }

  void derive_fields(FieldView<Real> /*u*/, FlowFields& fields) override {
    if (geometry_->grid().solids.empty()) return;
    for (Index row = 0; row < stencil().rows().end; ++row) fields.fluid_share.push_back(fluid_share(row));
  }

  ProbeGrid probe_grid() const override { return geometry_->probe_grid(); }
  void renew_ghosts(FieldView<Real> field) override { stencil().run(field, Crossing::slope, {}, {}, Axpy<Real>{}); }

  Real volume_of(Index row) const override {
    return geometry_->topology().cell_volume(geometry_->topology().level_of(row));
  }
  CellLabel label_of(Index row) const override { return geometry_->topology().label_of(row); }
  Real fluid_share(Index row) const override { return geometry_->cuts().fluid_share(row); }
  std::vector<Offset> flux_positions() const override {
    std::vector<Offset> positions;
    positions.reserve(Offset{stencil().rows().end} * shape.sides());
    for (Index row = 0; row < stencil().rows().end; ++row) {
      for (int side = 0; side < shape.sides(); ++side) {
        positions.push_back(Offset{row / shape.cells()} * shape.faces() + shape.face_at(shape.place_of(row), side));
      }
    }
    return positions;
  }

 protected:
  /// `viscosity` is what the forces on boundaries are reckoned with.
  BlockOperators(std::unique_ptr<FlowGeometry> geometry, Real viscosity, const VectorFunction& force,
                 const std::vector<Vec3>& probes)
      : SharedOperators{geometry->make_boundaries(viscosity), geometry->make_force(force),
                        geometry->make_probes(probes)},
        geometry_(std::move(geometry)) {}

  /// Of the pressure's gradient on each face: its aperture, over its density.
  virtual CoefficientView<Real> coefficients() const = 0;

  FlowGeometry& geometry() const { return *geometry_; }
  LeafStencil& stencil() const { return geometry_->stencil(); }
  LeavesView<D> leaves() const { return stencil().template view<D>(); }

 private:
  static constexpr LeafShape shape{D, leaf_width};

  std::unique_ptr<FlowGeometry> geometry_;
};

}  // namespace eddyline::blocks
