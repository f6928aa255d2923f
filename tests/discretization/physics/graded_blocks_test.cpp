/// Graded blocks against the box mesh of the same cells, and their identities across levels.
#include <gtest/gtest.h>

#include "discretization/grids/unstructured/link.hpp"
#include "discretization/monitors/kinds/scalar_balance.hpp"
#include "tests/discretization/operators/rig.hpp"
#include "tests/support/devices.hpp"

namespace eddyline {
namespace {

/// A mesh keeps its weights in single precision.
constexpr Real mesh_round_off = 1e-6;

/// All axes are graded, towards the ends or towards the middle, and the last is periodic in 3D.
const std::array graded_boxes{
    Box{.dimension = 2, .upper = {2, 1, 1}, .cells = {24, 16, 1}, .grading = {0.4, 5, 1}},
    Box{.upper = {1.5, 1, 1}, .cells = {16, 8, 8}, .periodic = {false, false, true}, .grading = {2, 3, 0.5}}};

/// The same box as a mesh and as blocks.
struct Twins {
  explicit Twins(const Box& box) : mesh(make_box(box)), blocks(make_block_grid(box, {}, {}, Communicator::world())) {}

  /// From the mesh's order into that of the blocks.
  template <class Values>
  Values reordered(Values values) const {
    const Values given = values;
    for (Index cell = 0; cell < whole.cell_count(); ++cell)
      values[cell] = given[number_of_site(whole.cell_position(cell), {whole.box().cells[0], whole.box().cells[1]})];
    return values;
  }

  /// Over the size of the mesh's values.
  template <class Values>
  Real distance(const Values& on_mesh, const Values& on_blocks) const {
    Values difference = reordered(on_mesh);
    for (std::size_t cell = 0; cell < difference.size(); ++cell) difference[cell] -= on_blocks[cell];
    return size_of(difference) / size_of(on_mesh);
  }

  Mesh mesh;
  BlockGrid blocks;
  Forest whole = whole_forest(blocks);
};

BlockGrid graded_levels(Box box, const std::array<bool, 3>& periodic) {
  box.periodic = periodic;
  box.cells[1] += 8;
  const Refinement corner{box.dimension == 2 ? 2 : 1, Bounds{{0, 0, -1}, {0.3, 0.2, 0.01}}};
  return make_block_grid(box, {}, {corner}, Communicator::world());
}

using GradedBlocksOnRanks = OnDevices;
ON_ALL_DEVICES(GradedBlocksOnRanks);

/// With the velocity gradient, the filter width and the ghosts of every kind of boundary.
TEST_P(GradedBlocksOnRanks, HaveTheViscousTermsOfTheMesh) {
  for (const Box& box : graded_boxes) {
    const Twins twins(box);
    for (const std::string model : {"none", "wale", "dynamic"}) {
      FlowSettings settings = busy_settings(twins.mesh);
      settings.subgrid.model = model;
      settings.viscosity = 1e-4;
      settings.boundaries[3].has_wall_model = model == "wale";
      settings.pressure.solver.preconditioner = PreconditionerType::none;
      Rig mesh(device(), twins.mesh, settings);
      Rig blocks(device(), twins.blocks, settings);
      const Rig::Vectors u = mesh.random_vectors(2);
      EXPECT_LT(twins.distance(mesh.rate(u), blocks.rate(twins.reordered(u))), mesh_round_off) << model;
      const Vec3 friction = mesh.friction_on(3, u);
      EXPECT_LT(norm(blocks.friction_on(3, twins.reordered(u)) - friction), mesh_round_off * norm(friction)) << model;
    }
  }
}

/// The mesh itself adds a correction for skewness to these weights.
TEST_P(GradedBlocksOnRanks, InterpolateAndTakeGradientsWithTheLinksOfTheMesh) {
  for (const Box& box : graded_boxes) {
    const Twins twins(box);
    Rig rig(device(), twins.blocks, busy_settings(twins.blocks));
    const Rig::Scalars p = rig.random_scalars(1);
    const Rig::Vectors u = rig.random_vectors(2);
    Rig::Scalars divergence(p.size());
    Rig::Scalars laplacian(p.size());
    for (Index cell = 0; cell < twins.mesh.cell_count(); ++cell) {
      for (const Index face : twins.mesh.cell_faces[cell]) {
        const Link link = link_of(twins.mesh, cell, face);
        const bool is_outflow = link.boundary == 1;
        if (link.is_boundary() && !is_outflow) continue;
        const Vec3 other = is_outflow ? u[cell] : u[link.other];
        divergence[cell] += dot(link.S, other + (0.5 + link.bias) * (u[cell] - other));
        laplacian[cell] += link.a * (p[cell] - (is_outflow ? -p[cell] : p[link.other]));
      }
    }
    EXPECT_LT(twins.distance(laplacian, rig.laplacian(twins.reordered(p))), round_off);
    EXPECT_LT(twins.distance(divergence, rig.divergence(twins.reordered(u))), mesh_round_off);
    const Rig::Vectors gradient = rig.gradient(p);
    EXPECT_NEAR(inner(u, gradient), -inner(p, rig.divergence(u)), round_off * size_of(u) * size_of(gradient));
  }
}

TEST_P(GradedBlocksOnRanks, ConvectionKeepsEnergyAndMomentumOnlyWithAProjectedFlux) {
  for (Box box : graded_boxes) {
    box.periodic = {true, true, true};
    const BlockGrid grid = make_block_grid(box, {}, {}, Communicator::world());
    Rig rig(device(), grid, walled(grid, 0));
    expect_conservation_only_with_a_projected_flux(rig);
  }
}

/// A flow in layers across the graded axis has nothing that the mesh would correct for skewness.
TEST_P(GradedBlocksOnRanks, HaveTheLayeredFlowOfTheMesh) {
  const Twins twins({.cells = {8, 16, 8}, .periodic = {true, false, true}, .grading = {1, 6, 1}});
  for (const auto& [scheme, precision] : {std::pair(TimeScheme::rk4, Precision::fp32),
                                          {TimeScheme::implicit, Precision::fp64},
                                          {TimeScheme::rk3, Precision::fp64},
                                          {TimeScheme::ab2, Precision::fp32}}) {
    FlowSettings settings = walled(twins.mesh, 0.01);
    settings.subgrid.model = "smagorinsky";
    settings.time.scheme = scheme;
    settings.numerics.precision = precision;
    settings.sources = {BodyForce{in_space([](const Vec3& x) { return Vec3{x[1], 0, 1}; })}};
    settings.initial.velocity = in_space([](const Vec3& x) { return Vec3{std::sin(pi * x[1]), 0, x[1] * x[1]}; });
    settings.scalar = {.diffusivity = 0.01, .initial = [](const Vec3& x) { return std::cos(5 * x[1]); }};
    const std::vector<Vec3> probes{{0.33, 0.07, 0.41}};
    Trial mesh(device(), Communicator::world(), twins.mesh, settings, probes);
    Trial blocks(device(), Communicator::world(), twins.blocks, settings, probes);
    mesh->start();
    blocks->start();
    const Real dt = mesh->stable_step() / 2;
    EXPECT_NEAR(blocks->stable_step() / 2, dt, 10 * mesh_round_off * dt);
    for (int step = 0; step < 3; ++step) {
      mesh.step(dt);
      blocks.step(dt);
    }
    EXPECT_LT(twins.distance(mesh.velocity(), blocks.velocity()), mesh_round_off);
    const std::map<std::string, Real> readings = blocks.readings();
    for (const auto& [name, value] : mesh.readings()) EXPECT_NEAR(readings.at(name), value, mesh_round_off) << name;
  }
}

TEST_P(GradedBlocksOnRanks, SolversInvertTheLaplacianAcrossLevels) {
  for (const Box& box : graded_boxes) {
    const BlockGrid grid = graded_levels(box, {false, box.dimension == 2, true});
    for (const auto preconditioner : {PreconditionerType::block_multigrid, PreconditionerType::aggregation}) {
      FlowSettings settings = walled(grid, 0);
      settings.pressure.solver.preconditioner = preconditioner;
      if (box.dimension == 3) settings.boundaries[1] = Outflow::condition();
      Rig rig(device(), grid, settings);
      expect_a_symmetric_positive_laplacian_that_the_solver_inverts(rig);
    }
  }
}

TEST_P(GradedBlocksOnRanks, LinearPressureAndPlaneShearAreExactAcrossLevels) {
  const Vec3 slope{0.3, -1.1, 0};
  for (const Box& box : graded_boxes) {
    const BlockGrid grid = graded_levels(box, {false, false, true});
    Rig rig(device(), grid, walled(grid, 0));
    const Forest whole = whole_forest(grid);
    const Rig::Scalars p = rig.on_cells([&](Index cell) { return dot(slope, whole.cell_centre(cell)); });
    const Rig::Vectors gradient = rig.gradient(p);
    const Rig::Scalars laplacian = rig.laplacian(p);
    const Rig::Scalars divergence =
        rig.divergence(rig.on_cells([&](Index cell) { return Vec3{whole.cell_centre(cell)[1]}; }));
    for (Index cell = 0; cell < whole.cell_count(); ++cell) {
      const auto is_outside = [&](int side) { return whole.across(cell, side).kind == Neighbour::Kind::outside; };
      if (std::ranges::any_of(std::array{0, 1, 2, 3}, is_outside)) continue;
      ASSERT_LT(norm(gradient[cell] / rig.volume(cell) - slope), 1e-11);
      ASSERT_NEAR(laplacian[cell], 0, 1e-13);
      ASSERT_NEAR(divergence[cell] / rig.volume(cell), 0, 1e-6);  // The slopes' factors are in single precision.
    }
  }
}

/// To the single precision of the links' weights and of the eddy viscosity.
TEST_P(GradedBlocksOnRanks, KeepMomentumAndTheScalarAcrossLevels) {
  for (const Box& box : graded_boxes) {
    const BlockGrid grid = graded_levels(box, {true, true, true});
    FlowSettings settings = walled(grid, 1e-3);
    settings.subgrid.model = "smagorinsky";
    settings.pressure.tolerance = 1e-10;
    settings.initial.perturbation = {[](const Vec3& /*x*/) { return 1.0; }, {1, 3}};
    settings.scalar = {.diffusivity = 1e-3, .initial = [](const Vec3& x) { return x[0] * x[1]; }};
    settings.monitors.emplace_back(ScalarBalance{});
    Rig rig(device(), grid, settings);
    const Rig::Vectors rate = rig.rate(rig.random_vectors(1));
    EXPECT_LT(norm(std::accumulate(rate.begin(), rate.end(), Vec3{})), 1e-6 * size_of(rate));

    Trial trial(device(), Communicator::world(), grid, settings);
    Real energy = trial->start().kinetic_energy;
    const Real scalar = trial.reading("scalar");
    for (int step = 0; step < 4; ++step) {
      const Real before = std::exchange(energy, trial.step().kinetic_energy);
      EXPECT_LT(energy, before);
    }
    EXPECT_NEAR(trial.reading("scalar"), scalar, 1e-10);
  }
}

using GradedBlocks = OnOneCpu;

TEST_F(GradedBlocks, ConvergeAtSecondOrderAcrossLevels) {
  constexpr Real viscosity = 0.05;
  constexpr Real end = 0.3;
  const auto vortex = [](const Vec3& x, Real t) {
    const Real a = x[0] - t;
    const Real b = x[1] - t / 2;
    return Vec3{1, 0.5} + std::exp(-2 * viscosity * t) * Vec3{std::sin(a) * std::cos(b), -std::cos(a) * std::sin(b)};
  };
  const auto error = [&](Index cells) {
    Box box = periodic_box(2, cells);
    box.grading = {2, 0.5, 1};
    const Refinement quarter{1, Bounds{{0, pi, 0}, {pi, 2 * pi, 0}}};
    const BlockGrid grid = make_block_grid(box, {}, {quarter}, Communicator::serial());
    EXPECT_EQ(grid.forest.cell_count(), 7 * cells * cells / 4);
    FlowSettings settings = walled(grid, viscosity);
    settings.initial.velocity = {vortex, true};
    settings.pressure.tolerance = 1e-8;
    Trial trial = started(grid, settings);
    trial.run_to(end);
    return trial.error([&](Index cell) { return vortex(grid.forest.cell_centre(cell), end); });
  };
  EXPECT_GT(std::log2(error(32) / error(64)), 1.8);
}

/// A diagonal stream carries a smooth scalar through the graded cells.
TEST_F(GradedBlocks, CarryAScalarAsTheMeshDoes) {
  Box box = periodic_box(2, 16);
  box.grading = {3, 0.4, 1};
  const Mesh mesh = make_box(box);
  FlowSettings settings = walled(mesh, 0);
  settings.initial.velocity = uniform({1, -0.7});
  settings.scalar = {.diffusivity = 0.01, .initial = [](const Vec3& x) { return std::sin(x[0]) * std::cos(x[1]); }};
  const auto scalar_on = [&](const auto& grid) {
    Trial trial = started(grid, settings, {{0.4, 3.3}});
    for (int step = 0; step < 5; ++step) trial.step(0.1);
    return trial.sample_probes()[0].scalar;
  };
  EXPECT_NEAR(scalar_on(make_block_grid(box, {}, {}, Communicator::serial())), scalar_on(mesh), mesh_round_off);
}

TEST(GradedForest, IsRefinedWhereItsRegionsLie) {
  const Box box{.dimension = 2, .cells = {8, 32, 1}, .grading = {1, 20, 1}};
  const Real first_side = grid_lines(box, 1)[leaf_width];
  const auto level_at = [&](const Refinement& refinement, Real y) {
    const Forest forest = make_block_grid(box, {}, {refinement}, Communicator::serial()).forest;
    const Index cell = forest.find_cell({0.5, y, 0});
    EXPECT_LE(std::abs(forest.cell_centre(cell)[1] - y), forest.size_of(cell)[1] / 2);
    return forest.leaves()[cell / forest.cells_per_leaf()].level;
  };
  for (const Real top : {0.99 * first_side, 1.5 * first_side}) {
    const Refinement::Condition is_below = [=](const Vec3& x) { return x[1] < top; };
    for (const Refinement& refinement : {Refinement{1, Bounds{{0, -1, 0}, {1, top, 0}}}, Refinement{1, is_below}}) {
      EXPECT_EQ(level_at(refinement, 0.01), 1);
      EXPECT_EQ(level_at(refinement, 0.4), top > first_side ? 1 : 0);
    }
  }
}

}  // namespace
}  // namespace eddyline
