#include "discretization/unstructured/les/mesh_terms.hpp"

#include "discretization/les/shared_face_terms.hpp"
#include "discretization/unstructured/least_squares.hpp"
#include "discretization/unstructured/les/mesh_faces.hpp"

namespace eddyline {
namespace {

/// For them, a boundary that gives the scalar's value is a wall, and any other is slip.
template <int D>
Field<float> scalar_gradient_weights(const Stencil& stencil, std::vector<BoundaryCondition> conditions) {
  for (BoundaryCondition& c : conditions) c.type = c.options.scalar ? BoundaryType::wall : BoundaryType::slip;
  const Mesh& mesh = stencil.mesh();
  const auto weights = gradient_weights(mesh, {mesh, conditions}, GradientKind::dirichlet, stencil.subdomain().cells);
  return on_slots<float>(stencil, D, [&](Index /*face*/, Offset entry) { return weights[entry]; });
}

template <int D>
class MeshTerms final : public SharedFaceTerms<MeshFaces<D>, Stencil&> {
  using Shared = SharedFaceTerms<MeshFaces<D>, Stencil&>;

 public:
  MeshTerms(const MeshOperatorParts<D>& parts, Operators& operators, const FlowSettings& settings)
      : Shared(parts.stencil, parts.transport.stress(), operators, settings), parts_(parts) {
    const Stencil& stencil = parts.stencil;
    const Layout layout = stencil.layout();
    if (parts.metrics.is_irregular && settings.has_budget && settings.eddy_model != EddyModel::none) {
      molecular_ = {stencil.device(), layout.cells, D};
    }
    if (parts.metrics.is_irregular && settings.scalar) {
      l_ = scalar_gradient_weights<D>(stencil, settings.boundaries);
      gradient_ = {stencil.device(), layout.cells_and_ghosts, D};
      corrected_ = {stencil.device(), layout.cells};
    }
    if (!settings.has_buoyancy()) return;
    SlotValues<Real> rises(stencil, 1);
    stencil.for_each_slot([&](Index cell, Index face, Offset /*entry*/, Offset slot) {
      rises.set(slot, dot(this->scalar().buoyancy, link_of(stencil.mesh(), cell, face).d));
    });
    rises_ = rises.upload();
  }

  View<const Real> prepare_scalar(View<Real> x, View<const Real> f, View<const Real> source) override {
    Shared::prepare_scalar(x, f, source);
    if (!parts_.metrics.is_irregular) return source;
    Stencil& stencil = parts_.stencil;
    stencil.run({x.data}, ScalarGradient<D>{stencil.pattern(), l_.view(), x, gradient_.view()});
    stencil.run(gradient_.view(), CorrectDiffusion<D>{stencil.pattern(), parts_.metrics.non_orthogonal.view(),
                                                      parts_.metrics.inverse_volume.view(), this->diffusivity(),
                                                      gradient_.view(), source, corrected_.view()});
    return corrected_.view();
  }

  void find_buoyancy(View<Real> x, View<Real> on_faces, FieldView<Real> cells) override {
    const Real reference = this->scalar().reference;
    this->boundaries().mirror_to_value(reference, x);
    parts_.coupling.find_buoyancy(x, reference, rises_.view().component(0), on_faces, cells);
  }

 private:
  MeshFaces<D> faces() const override {
    return {parts_.stencil.pattern(), parts_.metrics.viscous_a.view().component(0),
            parts_.metrics.inverse_volume.view(), parts_.transport.widths()};
  }

  FieldView<const Real> molecular_source() override {
    if (!parts_.metrics.is_irregular || !parts_.transport.has_stress()) return {};
    if (molecular_.components() == 0) return parts_.transport.stress().source;
    parts_.transport.find_molecular_source(molecular_.view());
    return molecular_.view();
  }

  MeshOperatorParts<D> parts_;
  Field<Real> molecular_;
  Field<float> l_;
  Field<Real> gradient_;
  Array<Real> corrected_;
  Field<Real> rises_;
};

}  // namespace

template <int D>
std::unique_ptr<FaceTerms> make_face_terms(const MeshOperatorParts<D>& parts, Operators& operators,
                                           const FlowSettings& settings) {
  return std::make_unique<MeshTerms<D>>(parts, operators, settings);
}

template std::unique_ptr<FaceTerms> make_face_terms<2>(const MeshOperatorParts<2>&, Operators&, const FlowSettings&);
template std::unique_ptr<FaceTerms> make_face_terms<3>(const MeshOperatorParts<3>&, Operators&, const FlowSettings&);

}  // namespace eddyline
