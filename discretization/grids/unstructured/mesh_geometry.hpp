/// The metrics of an unstructured mesh, on a device. Every call that is not `const` is collective.
#pragma once

#include <map>

#include "discretization/grids/geometry.hpp"
#include "discretization/grids/unstructured/link.hpp"
#include "discretization/grids/unstructured/mesh_cells.hpp"
#include "discretization/grids/unstructured/mesh_faces.hpp"
#include "discretization/grids/unstructured/stencil.hpp"

namespace eddyline {

class MeshGeometry final : public Geometry {
 public:
  /// The subdomain must outlive it. There is a condition for each of the mesh's boundaries.
  MeshGeometry(Device& device, const Communicator& communicator, const Subdomain& subdomain,
               const std::vector<BoundaryCondition>& conditions);

  const Cells& cells() const override { return cells_; }
  Layout layout() const override { return stencil_.layout(); }
  Boundaries& boundaries() override { return boundaries_; }
  void exchange_halo(FieldView<float> field, CoarseFine /*rule*/) override { stencil_.exchange_halo(field); }
  void exchange_halo(FieldView<double> field, CoarseFine /*rule*/) override { stencil_.exchange_halo(field); }
  Regularity regularity() const override { return is_irregular_ ? Regularity::irregular : Regularity::uniform; }
  std::vector<Offset> flux_positions() const override {
    return {stencil_.positions().begin(), stencil_.positions().end()};
  }

  const Stencil& stencil() const { return stencil_; }

  /// For each slot.
  std::vector<Real> viscous_coefficients() const { return a_.download(0, layout().fluxes); }
  View<const Real> gradient_coefficients() const { return c_.view().component(0); }

  template <class T, int D>
  MeshFaces<T, D> faces(Variable variable) {
    const Field<float>& l = prepare_for(variable);
    return {stencil_.pattern(),
            inverse_volume_.view(),
            widths_.view(),
            S_.view(),
            c_.view().component(0),
            a_.view().component(0),
            l.view(),
            d_.view(),
            biases_.view().component(0),
            skews_.view(),
            remainders_.view(),
            reverse_l_.view(),
            l_sum_.view(),
            lopsidedness_.view(),
            stress_limiters_.view()};
  }

  template <class T, Kernel K>
  auto run(FieldView<T> field, CoarseFine /*rule*/, const K& kernel) {
    return stencil_.run(field, kernel);
  }

 private:
  void store_links();
  void store_coupling();

  /// Makes what only this variable needs, and returns its gradient weights.
  const Field<float>& prepare_for(Variable variable);

  MeshCells cells_;
  Stencil stencil_;
  Boundaries boundaries_;
  bool is_irregular_;

  Array<Real> inverse_volume_;
  Array<float> widths_;
  Field<Real> S_;
  Field<Real> c_;
  Field<Real> a_;  ///< Zero on an outflow.
  Field<Real> d_;

  /// The corrections. They are exactly equal or opposite in the two slots of a face, so single precision spoils no
  /// symmetry.
  Field<float> biases_;
  Field<float> skews_;
  Field<float> remainders_;
  std::map<Variable, Field<float>> l_;
  Field<float> reverse_l_;
  Field<Real> l_sum_;
  Array<float> lopsidedness_;
  Array<float> stress_limiters_;
};

}  // namespace eddyline
