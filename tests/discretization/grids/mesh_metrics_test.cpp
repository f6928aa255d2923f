/// The metrics of a mesh in single precision, and the slices that share them.
#include "core/memory/large_vector.hpp"
#include "discretization/grids/unstructured/mesh_geometry.hpp"
#include "tests/discretization/distorted_meshes.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/flows.hpp"

namespace eddyline {
namespace {

/// What the kernels of a float flow see of one rank's whole mesh, on the host.
class FloatMetrics {
 public:
  FloatMetrics(Device& device, const Mesh& mesh)
      : device_(device),
        subdomain_(make_subdomain(whole_share(mesh), alone_)),
        geometry_(device, alone_, subdomain_, walled(mesh, 0).boundaries, {.is_single = true}),
        faces_(geometry_.faces<float, 3>(Variable::scalar)),
        repeats_(fetch(faces_.repeats, geometry_.stencil().slice_count())) {}

  const MeshFaces<float, 3>& faces() const { return faces_; }

  enum class From { own_slot, repeated_slice };

  /// The values of an array of slots, for each face of each cell of the mesh.
  Ragged<float> by_side(View<const float> values, From from = From::repeated_slice) const {
    const std::vector<float> of_slots = fetch(values, geometry_.layout().fluxes);
    Ragged<float> sides{subdomain_.mesh.cell_faces.start, std::vector<float>(subdomain_.mesh.cell_faces.values.size())};
    auto slot = geometry_.stencil().positions().begin();
    for (Index row = 0; row < subdomain_.cell_count(); ++row) {
      const Index repeat = from == From::own_slot ? 0 : repeats_[row / device_.slice_height()];
      for (float& value : sides[subdomain_.cells[row]]) value = of_slots[*slot++ - repeat];
    }
    return sides;
  }

 private:
  template <class T>
  std::vector<T> fetch(View<const T> values, Offset count) const {
    std::vector<T> copy(count);
    download_into(device_, values, copy);
    return copy;
  }

  Device& device_;
  Communicator alone_ = Communicator::serial();
  Subdomain subdomain_;
  MeshGeometry geometry_;
  MeshFaces<float, 3> faces_;
  std::vector<Index> repeats_;
};

std::vector<Mesh> solid_meshes() {
  const Box box{.cells = {5, 4, 6}, .periodic = {false, false, true}, .grading = {1, 3, 1}};
  return {jittered(simplex_box(box)), jittered(mixed_box(box), 0.2), make_box(box)};
}

using MeshMetricsInFloat = OnDevices;
ON_ALL_DEVICES(MeshMetricsInFloat);

TEST_P(MeshMetricsInFloat, AreExactlyOppositeOnTheTwoSidesOfAFace) {
  for (const Mesh& mesh : solid_meshes()) {
    const FloatMetrics metrics(device(), mesh);
    const auto expect_mirrored = [&](View<const float> values, float sign) {
      const Ragged<float> sides = metrics.by_side(values);
      for (Index face = 0; face < mesh.face_count(); ++face) {
        const Index own = mesh.owner[face];
        const Index other = mesh.across(own, face);
        if (other == no_index) continue;
        const int far_side = mesh.side_of(other, mesh.twin[face] == no_index ? face : mesh.twin[face]);
        ASSERT_EQ(sides[own][mesh.side_of(own, face)], sign * sides[other][far_side]);
      }
    };
    for (const View<const float> values : {metrics.faces().a, metrics.faces().c}) expect_mirrored(values, 1);
    for (int axis = 0; axis < 3; ++axis) {
      expect_mirrored(metrics.faces().S.component(axis), -1);
      expect_mirrored(metrics.faces().d.component(axis), -1);
      const Ragged<float> S = metrics.by_side(metrics.faces().S.component(axis));
      for (Index cell = 0; cell < mesh.cell_count(); ++cell)  // Each area is rounded by half an epsilon.
        ASSERT_LT(std::abs(std::accumulate(S[cell].begin(), S[cell].end(), 0.0)), 6e-8 * surface_of(mesh, cell));
    }
  }
}

/// Positions in float would be off by a third of a cell there.
TEST_P(MeshMetricsInFloat, LoseNothingFarFromTheOrigin) {
  for (Mesh mesh : solid_meshes()) {
    const FloatMetrics near(device(), mesh);
    for (Vec3& point : mesh.points) point += Vec3{1e6, -2e6, 5e5};
    update_geometry(mesh);
    const FloatMetrics far(device(), mesh);
    for (const auto member : {&MeshFaces<float, 3>::a, &MeshFaces<float, 3>::c}) {
      const std::vector<float> expected = near.by_side(near.faces().*member).values;
      const std::vector<float> found = far.by_side(far.faces().*member).values;
      for (std::size_t k = 0; k < found.size(); ++k) ASSERT_NEAR(found[k], expected[k], 1e-6 * expected[k]);
    }
  }
}

TEST_P(MeshMetricsInFloat, AreSharedOnlyByEqualSlices) {
  const Box uniform{.lower = {0.3, -7, 1}, .upper = {2 * pi, 1.1, 4}, .cells = {32, 30, 24}, .periodic = {true}};
  Box graded = uniform;
  graded.grading[1] = 5;
  Mesh dented = make_box(graded);
  dented.points[dented.points.size() / 2 + 100][2] += 1e-3;
  update_geometry(dented);
  for (const Mesh& mesh : {make_box(uniform), make_box(graded), dented}) {
    const FloatMetrics metrics(device(), mesh);
    const MeshFaces<float, 3>& faces = metrics.faces();
    EXPECT_LT(faces.share_read, 0.35);
    std::vector<View<const float>> arrays{faces.a, faces.c, faces.biases};
    for (const VectorView<const float, 3>& field : {faces.S, faces.l, faces.skews, faces.remainders, faces.reverse_l}) {
      for (int axis = 0; field && axis < 3; ++axis) arrays.push_back(field.component(axis));
    }
    for (const View<const float> values : arrays) {
      if (!values) continue;
      EXPECT_EQ(metrics.by_side(values).values, metrics.by_side(values, FloatMetrics::From::own_slot).values);
    }
  }
  EXPECT_EQ(FloatMetrics(device(), jittered(make_box({.cells = {16, 8, 8}}))).faces().share_read, 1);
}

}  // namespace
}  // namespace eddyline
