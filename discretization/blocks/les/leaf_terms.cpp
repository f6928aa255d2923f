#include "discretization/blocks/les/leaf_terms.hpp"

#include <cmath>

#include "discretization/blocks/les/leaf_faces.hpp"
#include "discretization/les/shared_face_terms.hpp"

namespace eddyline::blocks {
namespace {

struct LeafRunner {
  LeafStencil& stencil;

  template <class T, Kernel K>
  auto run(FieldView<T> field, const K& kernel) {
    return stencil.run(field, Crossing::neighbour, kernel);
  }
  void renew_ghosts(FieldView<Real> field) { stencil.run(field, Crossing::neighbour, {}, {}, Axpy<Real>{}); }
};

template <int D>
class LeafTerms final : public SharedFaceTerms<LeafFaces<D>, LeafRunner> {
 public:
  LeafTerms(FlowGeometry& geometry, Transport<D>& transport, Operators& operators, const FlowSettings& settings)
      : SharedFaceTerms<LeafFaces<D>, LeafRunner>({geometry.stencil()}, transport.stress(), operators, settings),
        stencil_(geometry.stencil()),
        walls_(geometry, 1),
        faces_{stencil_.view<D>(), geometry.apertures(), transport.weights(), walls_.view(),
               std::pow(geometry.topology().cell_volume(0), 1.0 / D)} {
    if (const auto weights = settings.scalar ? geometry.scalar_weights() : std::nullopt)
      scalar_weights_.emplace(stencil_.device(), *weights);
  }

  void find_buoyancy(View<Real> x, View<Real> on_faces, FieldView<Real> cells) override {
    const ScalarSettings& settings = this->scalar();
    this->boundaries().mirror_to_value(settings.reference, x);
    stencil_.run(
        FieldView<Real>{x.data}, Crossing::common,
        FindBuoyancy<D>{faces_.leaves, faces_.apertures, settings.buoyancy, settings.reference, x, on_faces, cells});
  }

 private:
  LeafFaces<D> faces() const override { return faces_; }
  LeafFaces<D> scalar_faces() const override {
    LeafFaces<D> faces = faces_;
    if (scalar_weights_) faces.weights = scalar_weights_->view();
    return faces;
  }

  LeafStencil& stencil_;
  WallLinks walls_;
  LeafFaces<D> faces_;
  std::optional<DeviceCoefficients<float>> scalar_weights_;
};

}  // namespace

template <int D>
std::unique_ptr<FaceTerms> make_face_terms(FlowGeometry& geometry, Transport<D>& transport, Operators& operators,
                                           const FlowSettings& settings) {
  return std::make_unique<LeafTerms<D>>(geometry, transport, operators, settings);
}

template std::unique_ptr<FaceTerms> make_face_terms<2>(FlowGeometry&, Transport<2>&, Operators&, const FlowSettings&);
template std::unique_ptr<FaceTerms> make_face_terms<3>(FlowGeometry&, Transport<3>&, Operators&, const FlowSettings&);

}  // namespace eddyline::blocks
