/// The identities that make the scheme stable, on distorted meshes with random fields.
#include <gtest/gtest.h>

#include "tests/discretization/distorted_meshes.hpp"
#include "tests/discretization/operators/rig.hpp"
#include "tests/discretization/subgrid/model_names.hpp"
#include "tests/support/devices.hpp"

namespace eddyline {
namespace {

/// The cells that no boundary reaches through two layers.
std::vector<Index> inner_cells(const Mesh& mesh) {
  std::vector<Index> rim;
  for (Index face = 0; face < mesh.face_count(); ++face) {
    if (mesh.neighbour[face] == no_index) rim.push_back(mesh.owner[face]);
  }
  const std::vector<Index> near = with_surroundings(mesh, rim, 1);
  std::vector<Index> inner;
  for (Index cell = 0; cell < mesh.cell_count(); ++cell) {
    if (std::ranges::find(near, cell) == near.end()) inner.push_back(cell);
  }
  return inner;
}

/// Every type of boundary: inflow, outflow, slip and wall on x and y, and periodic in z.
FlowSettings duct_settings(const Mesh& mesh, Real viscosity) {
  FlowSettings settings = walled(mesh, viscosity);
  settings.boundaries[0] = Inflow::condition();
  settings.boundaries[1] = Outflow::condition();
  settings.boundaries[2] = Slip::condition();
  return settings;
}

const Tensor<Real, 3> some_gradient{Vec3{0.3, -1.1, 0.7}, Vec3{0.9, 0.5, -0.2}, Vec3{-0.4, 0.6, 1.3}};
Vec3 linear_velocity(const Mesh& mesh, Index cell) {
  Vec3 u = dot(some_gradient, mesh.cell_centre[cell]);
  if (mesh.dimension == 2) u[2] = 0;
  return u;
}

using OperatorsOnRanks = OnDevices;
ON_ALL_DEVICES(OperatorsOnRanks);

TEST_P(OperatorsOnRanks, CellGradientIsMinusTheTransposeOfTheDivergence) {
  for (const Mesh& mesh : distorted_meshes(duct, 10, 4)) {
    Rig rig(device(), mesh, duct_settings(mesh, 0));
    const Rig::Vectors u = rig.random_vectors(1);
    const Rig::Scalars p = rig.random_scalars(2);
    const Rig::Vectors gradient = rig.gradient(p);
    const Real work = inner(u, gradient);
    EXPECT_GT(std::abs(work), 1e-4 * size_of(u) * size_of(gradient));
    EXPECT_NEAR(work, -inner(p, rig.divergence(u)), round_off * size_of(u) * size_of(gradient));
  }
}

TEST_P(OperatorsOnRanks, LaplacianIsSymmetricPositiveAndWhatTheSolverInverts) {
  for (const Mesh& mesh : distorted_meshes(duct, 10, 4)) {
    Rig rig(device(), mesh, duct_settings(mesh, 0));
    expect_a_symmetric_positive_laplacian_that_the_solver_inverts(rig);
  }
}

TEST_P(OperatorsOnRanks, ConvectionKeepsEnergyAndMomentumOnlyWithAProjectedFlux) {
  for (const Mesh& mesh : distorted_meshes(periodic_box(3, 1), 10, 4)) {
    Rig rig(device(), mesh, walled(mesh, 0));
    expect_conservation_only_with_a_projected_flux(rig);
  }
}

TEST_P(OperatorsOnRanks, ViscosityTakesEnergyAndKeepsMomentum) {
  for (const Mesh& mesh : distorted_meshes(periodic_box(3, 1), 10, 4)) {
    for (const std::string& model : static_model_names(mesh.dimension)) {
      FlowSettings settings = walled(mesh, model == "none" ? 0.1 : 0);
      settings.subgrid.model = model;
      settings.pressure.solver.preconditioner = PreconditionerType::none;
      Rig rig(device(), mesh, settings);
      const Rig::Vectors u = rig.random_vectors(1);
      const Rig::Vectors along_y(u.size(), Vec3{0, 1, 0});
      const Rig::Vectors rate = rig.rate(u);
      EXPECT_LT(inner(u, rate), -0.5 * size_of(u) * size_of(rate));
      EXPECT_LT(std::abs(inner(along_y, rate)), round_off * size_of(along_y) * size_of(rate));
    }
  }
}

/// To 1e-5 only, since the corrections are stored in single precision. Without them the errors are of order one.
TEST_P(OperatorsOnRanks, DivergenceAndViscosityAreExactForALinearVelocity) {
  for (const Mesh& mesh : distorted_meshes({}, 10, 6)) {
    if (std::ranges::count(mesh.cell_shape, CellShape::prism) > 0) continue;  // Their jittered faces are not flat.
    Rig rig(device(), mesh, walled(mesh, 1));
    const Rig::Vectors u = rig.on_cells([&](Index cell) { return linear_velocity(mesh, cell); });
    const Rig::Vectors rate = rig.rate(u);
    const Rig::Scalars outflow = rig.divergence(u);
    const Real expected = trace(some_gradient) - (mesh.dimension == 2 ? some_gradient[2][2] : 0);
    ASSERT_FALSE(inner_cells(mesh).empty());
    for (const Index cell : inner_cells(mesh)) {
      ASSERT_NEAR(outflow[cell] / mesh.cell_volume[cell], expected, 1e-5);
      ASSERT_LT(norm(rate[cell]), 1e-5 * norm(mesh.face_area[mesh.cell_faces[cell][0]]));
    }
  }
}

}  // namespace
}  // namespace eddyline
