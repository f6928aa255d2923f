/// An unstructured mesh on a device. Every call that is not `const` is collective.
#pragma once

#include "discretization/grids/geometry.hpp"
#include "discretization/grids/unstructured/link.hpp"
#include "discretization/grids/unstructured/mesh_cells.hpp"
#include "discretization/grids/unstructured/mesh_metrics.hpp"
#include "discretization/grids/unstructured/stencil.hpp"

namespace eddyline {

class MeshGeometry final : public Geometry {
 public:
  /// The subdomain must outlive it. There is a condition for each of the mesh's boundaries.
  MeshGeometry(Device& device, const Communicator& communicator, const Subdomain& subdomain,
               const std::vector<BoundaryCondition>& conditions, const MetricNeeds& needs = {});

  const Cells& cells() const override { return cells_; }
  Layout layout() const override { return stencil_.layout(); }
  Boundaries& boundaries() override { return boundaries_; }
  void exchange_halo(FieldView<float> field, CoarseFine /*rule*/) override { stencil_.exchange_halo(field); }
  void exchange_halo(FieldView<double> field, CoarseFine /*rule*/) override { stencil_.exchange_halo(field); }
  Regularity regularity() const override {
    return metrics_.is_irregular() ? Regularity::irregular : Regularity::uniform;
  }
  std::vector<Offset> flux_positions() const override {
    return {stencil_.positions().begin(), stencil_.positions().end()};
  }

  const Stencil& stencil() const { return stencil_; }

  /// For each slot.
  Array<Real> gradient_coefficients() const { return metrics_.gradient_coefficients(); }

  template <class T, int D>
  MeshFaces<T, D> faces(Variable variable) {
    return metrics_.faces<T, D>(variable);
  }

  template <class T, Kernel K>
  auto run(FieldView<T> field, CoarseFine /*rule*/, const K& kernel) {
    return stencil_.run(field, kernel);
  }

 private:
  MeshCells cells_;
  Stencil stencil_;
  Boundaries boundaries_;
  MeshMetrics metrics_;
};

}  // namespace eddyline
