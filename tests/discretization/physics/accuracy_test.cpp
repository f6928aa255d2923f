/// Conservation, observed orders and exact solutions.
#include <gtest/gtest.h>

#include "core/math/random.hpp"
#include "meshes/unstructured/geometry.hpp"
#include "tests/discretization/distorted_meshes.hpp"
#include "tests/support/flows.hpp"

namespace eddyline {
namespace {

constexpr std::array all_schemes{TimeScheme::rk4, TimeScheme::rk3, TimeScheme::ab2};

class Accuracy : public OnOneCpu {
 protected:
  /// Of the velocity, in a run from the exact solution at time zero.
  template <class Exact>
  Real error_at(Real time, const Mesh& mesh, Real viscosity, const Exact& exact) {
    FlowSettings settings = walled(mesh, viscosity);
    settings.initial.velocity = {.at = exact, .varies_in_space = true};
    Trial trial = started(mesh, settings);
    trial.run_to(time);
    return trial.error([&](Index cell) { return exact(mesh.cell_centre[cell], time); });
  }
};

constexpr Real nu = 0.01;
constexpr Vec3 stream{0.4, 0.3, 0};

/// Taylor's decaying vortices, carried along by a uniform stream.
Vec3 vortices(const Vec3& x, Real t) {
  const Vec3 y = x - t * stream;
  return stream + std::exp(-2 * nu * t) * Vec3{std::sin(y[0]) * std::cos(y[1]), -std::cos(y[0]) * std::sin(y[1]), 0};
}

/// The Arnold-Beltrami-Childress flow, which viscosity damps without changing its shape.
Vec3 beltrami(const Vec3& x, Real t) {
  return 0.5 * std::exp(-nu * t) *
         Vec3{std::sin(x[2]) + std::cos(x[1]), std::sin(x[0]) + std::cos(x[2]), std::sin(x[1]) + std::cos(x[0])};
}

Vec3 noise(const Vec3& x) {
  const auto place = static_cast<std::uint64_t>(1e6 * (x[0] + 7 * x[1] + 49 * x[2]));
  return {random_number(1, place), random_number(2, place), random_number(3, place)};
}

TEST_F(Accuracy, EnergyDoesNotGrowWithoutViscosity) {
  const std::array starts{in_space([](const Vec3& x) { return vortices(x, 0); }), in_space(noise)};
  for (const Mesh& mesh : distorted_meshes(periodic_box(3, 1), 16, 6)) {
    for (const TimeScheme scheme : all_schemes) {
      for (const VectorFunction& start : starts) {
        FlowSettings settings = walled(mesh, 0);
        settings.time.scheme = scheme;
        settings.initial.velocity = start;
        Trial trial = started(mesh, settings);
        Real highest = 0;
        for (int step = 0; step < (scheme == TimeScheme::rk4 ? 400 : 100); ++step) {
          highest = std::max(highest, trial.step().kinetic_energy);
        }
        EXPECT_LT(highest / first_report.kinetic_energy, 1.001)
            << mesh.cell_count() << " cells, scheme " << static_cast<int>(scheme);
      }
    }
  }
}

/// The vortex is steady, so all that it loses goes to the Rhie-Chow interpolation and the time scheme.
TEST_F(Accuracy, InviscidVortexKeepsItsEnergy) {
  const Mesh mesh = make_box(periodic_box(2, 32));
  FlowSettings settings = walled(mesh, 0);
  settings.initial.velocity = in_space([](const Vec3& x) {
    return Vec3{std::sin(x[0]) * std::cos(x[1]), -std::cos(x[0]) * std::sin(x[1])};
  });
  EXPECT_NEAR(started(mesh, settings).run_to(20).kinetic_energy, 0.25, 0.01 * 0.25);
}

TEST_F(Accuracy, IsOfSecondOrderOnHexahedra) {
  for (const Real grading : {1.0, 2.0}) {
    const auto error = [&](Index cells) {
      Box box = periodic_box(3, cells);
      box.cells[2] = 2;
      box.grading = {grading, grading, 1};
      return error_at(1, make_box(box), nu, vortices);
    };
    EXPECT_GT(std::log2(error(32) / error(64)), 1.9) << "grading " << grading;
  }
  const auto error = [&](Index cells) { return error_at(1, make_box(periodic_box(3, cells)), nu, beltrami); };
  EXPECT_GT(std::log2(error(16) / error(32)), 1.9);
}

TEST_F(Accuracy, ConvergesOnIrregularTriangles) {
  const auto error = [&](Index cells) {
    return error_at(2, jittered(simplex_box(periodic_box(2, cells))), nu, vortices);
  };
  EXPECT_GT(std::log2(error(64) / error(128)), 1.5);
}

TEST_F(Accuracy, ConvergesOnIrregularTetrahedra) {
  const auto error = [&](Index cells) {
    return error_at(1, jittered(simplex_box(periodic_box(3, cells))), nu, beltrami);
  };
  EXPECT_GT(std::log2(error(16) / error(32)), 1.5);
}

/// The flow of Ethier and Steinman enters and leaves through boundaries that all give its velocity.
TEST_F(Accuracy, ConvergesWhereAGivenVelocityLeavesWithLittleViscosity) {
  constexpr Real viscosity = 1e-3;
  const auto exact = [](const Vec3& x, Real t) {
    Vec3 u{};
    for (int i = 0; i < 3; ++i) {
      const Vec3 y = pi / 4 * Vec3{x[i], x[(i + 1) % 3], x[(i + 2) % 3]};
      u[i] = std::exp(y[0]) * std::sin(y[1] + 2 * y[2]) + std::exp(y[2]) * std::cos(y[0] + 2 * y[1]);
    }
    return -pi / 4 * std::exp(-viscosity * square(pi / 2) * t) * u;
  };
  const auto error = [&](Index cells) {
    const Mesh mesh = jittered(simplex_box({.lower = {-1, -1, -1}, .cells = {cells, cells, cells}}));
    FlowSettings settings = walled(mesh, viscosity);
    settings.initial.velocity = {exact, true, true};
    std::ranges::fill(settings.boundaries, Inflow::condition(settings.initial.velocity));
    Trial trial = started(mesh, settings);
    trial.run_to(0.3);
    return trial.error([&](Index cell) { return exact(mesh.cell_centre[cell], 0.3); });
  };
  EXPECT_LT(error(12), 0.75 * error(6));
}

/// Without damping and the filter, whose errors are of first order in the step, and against a run with far shorter
/// steps.
TEST_F(Accuracy, EachSchemeIsOfSecondOrderOrMoreInTime) {
  const Mesh mesh = make_box(periodic_box(2, 24));
  for (const TimeScheme scheme : all_schemes) {
    FlowSettings settings = walled(mesh, nu);
    settings.time.scheme = scheme;
    settings.pressure.damping_time = 0;
    settings.convection.filter = 0;
    settings.pressure.tolerance = 1e-11;
    settings.initial.velocity = in_space([](const Vec3& x) { return vortices(x, 0); });
    const auto run = [&](int steps) {
      Trial trial = started(mesh, settings);
      for (int step = 0; step < steps; ++step) trial.step(1.0 / steps);
      return trial;
    };
    const int steps = scheme == TimeScheme::ab2 ? 40 : 10;
    const std::vector<Vec3> reference = run(16 * steps).velocity();
    const auto error = [&](int count) { return run(count).error([&](Index cell) { return reference[cell]; }); };
    EXPECT_GT(std::log2(error(steps) / error(2 * steps)), 1.9) << static_cast<int>(scheme);
  }
}

/// Half a channel, with a slip wall for its middle: u = y (2 - y) F / (2 nu), and the wall bears the whole force.
TEST_F(Accuracy, ABodyForceDrivesPoiseuilleFlowFromRest) {
  const Box box{.dimension = 2, .cells = {4, 16, 1}, .periodic = {true, false, false}, .grading = {1, 2, 1}};
  for (const Mesh& mesh : {make_box(box), jittered(simplex_box(box), 0.2)}) {
    FlowSettings settings = walled(mesh, 1);
    settings.boundaries[3] = Slip::condition();
    settings.sources = {BodyForce{uniform({2, 0, 0})}};
    Trial trial = started(mesh, settings, {{0.3, 0.4, 0}});
    trial.run_to(4);  // The slowest mode has decayed to exp(-pi^2) by then.
    const auto exact = [&](Index cell) { return Vec3{mesh.cell_centre[cell][1] * (2 - mesh.cell_centre[cell][1])}; };
    EXPECT_LT(trial.error(exact), 5e-3);
    EXPECT_NEAR(trial->force_on(2)[0], 2, 1e-3);
    EXPECT_NEAR(trial.sample_probes()[0].velocity[0], 0.64, 5e-3);
  }
}

/// Every other line of points is shifted along the flow, which leaves the centres where they were.
TEST_F(Accuracy, PoiseuilleFlowKeepsItsPressureDropOnChevrons) {
  for (const auto& [degrees, rows] : {std::pair(70.0, 16), {80.0, 24}, {83.0, 32}}) {
    Mesh mesh = make_box({.dimension = 2, .upper = {4, 1, 1}, .cells = {40, rows, 1}});
    for (Vec3& x : mesh.points) {
      const Real shift = std::tan(degrees * pi / 180) / rows * std::min({1.0, 2 * x[0], 2 * (4 - x[0])});
      x[0] += (std::lround(x[1] * rows) % 2 == 0 ? -0.5 : 0.5) * shift;
    }
    update_geometry(mesh);
    FlowSettings settings = walled(mesh, 0.1);
    settings.initial.velocity = in_space([](const Vec3& x) { return Vec3{6 * x[1] * (1 - x[1])}; });
    settings.boundaries[0] = Inflow::condition(settings.initial.velocity);
    settings.boundaries[1] = Outflow::condition();
    Trial trial = started(mesh, settings, {{1.01, 0.501, 0}, {3.01, 0.501, 0}});
    trial.run_to(1);
    const std::vector<ProbeValue> probes = trial.sample_probes();
    EXPECT_NEAR(probes[0].pressure - probes[1].pressure, 2.4, 0.08 * 2.4) << degrees;
  }
}

/// Between slip walls, the whole duct follows its inflow, U = sin t, and p = (1 - x) dU/dt.
TEST_F(Accuracy, APlugFollowsAnInflowThatVariesInTime) {
  const Mesh mesh = make_box({.dimension = 2, .cells = {48, 3, 1}});
  for (const TimeScheme scheme : all_schemes) {
    FlowSettings settings = walled(mesh, 0);
    settings.time.scheme = scheme;
    const VectorFunction inflow{.at = [](const Vec3& /*x*/, Real t) { return Vec3{std::sin(t)}; },
                                .varies_in_time = true};
    settings.boundaries = {Inflow::condition(inflow), Outflow::condition(), Slip::condition(), Slip::condition()};
    Trial trial = started(mesh, settings, {{0.5, 0.5, 0}});
    const Real first = trial->automatic_step();  // Nothing moves yet.
    EXPECT_LT(first * std::sin(first) * 48, 1.4 * 1.01);
    for (int step = 0; step < 100; ++step) trial.step(0.01);
    const ProbeValue middle = trial.sample_probes()[0];
    EXPECT_NEAR(middle.velocity[0], std::sin(1.0), 1e-3);
    EXPECT_NEAR(middle.pressure, 0.5 * std::cos(1.0), 0.01);
  }
}

TEST_F(Accuracy, PressureBalancesGravity) {
  const Mesh mesh = make_box({.dimension = 2, .cells = {8, 32, 1}});
  FlowSettings settings = walled(mesh, 0.01);
  settings.sources = {BodyForce{uniform({0, -10, 0})}};
  Trial trial = started(mesh, settings, {{0.5, 0.25, 0}, {0.5, 0.75, 0}});
  trial.run_to(20);
  const std::vector<ProbeValue> probes = trial.sample_probes();
  EXPECT_NEAR(probes[0].pressure - probes[1].pressure, 5, 1e-3);
  EXPECT_LT(norm(probes[0].velocity), 1e-4);
}

TEST_F(Accuracy, AStrongVortexLeavesThroughAnOutflow) {
  const Mesh mesh = jittered(simplex_box({.dimension = 2, .upper = {2, 1, 1}, .cells = {32, 16, 1}}), 0.2);
  FlowSettings settings = walled(mesh, 1e-4);
  settings.boundaries = {Inflow::condition(uniform({1, 0, 0})), Outflow::condition(), Slip::condition(),
                         Slip::condition()};
  settings.initial.velocity = in_space([](const Vec3& x) {
    const Vec3 r = x - Vec3{1.3, 0.5, 0};
    return Vec3{1, 0, 0} + 60 * std::exp(-dot(r, r) / 0.03) * Vec3{-r[1], r[0], 0};
  });
  Trial trial = started(mesh, settings);
  StepReport report;
  Real most_backflow = 0;
  while (trial->clock().time < 8) {
    report = trial.step();
    most_backflow = std::max(most_backflow, report.backflow);
    ASSERT_LT(report.kinetic_energy, 1.05 * first_report.kinetic_energy);
  }
  EXPECT_GT(most_backflow, 0.1);
  EXPECT_EQ(report.backflow, 0);
  EXPECT_NEAR(report.kinetic_energy, 0.5, 0.02);
}

TEST_F(Accuracy, FieldsAndProbesShowTheVortices) {
  Box box = periodic_box(2, 64);
  box.grading = {1.5, 1.2, 1};
  const Mesh mesh = make_box(box);
  FlowSettings settings = walled(mesh, nu);
  settings.initial.velocity = in_space([](const Vec3& x) { return vortices(x, 0); });
  settings.subgrid.model = "smagorinsky";
  const std::vector<Vec3> points{{1, 2, 0}, {0, 0.7, 0}, {2 * pi, 2 * pi, 0}, mesh.cell_centre[100]};
  Trial trial = started(mesh, settings, points);
  trial.run_to(0.25);
  const std::vector<ProbeValue> values = trial.sample_probes();
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Vec3 y = points[i] - 0.25 * stream;
    EXPECT_LT(norm(values[i].velocity - vortices(points[i], 0.25)), 0.01);
    EXPECT_NEAR(values[i].pressure, (std::cos(2 * y[0]) + std::cos(2 * y[1])) / 4, 0.03);
  }
  const FlowFields fields = trial->fields();
  EXPECT_NEAR(std::ranges::max(fields["Q"].values), 1, 0.1);  // Q = sin^2 x sin^2 y - cos^2 x cos^2 y
  EXPECT_NEAR(std::ranges::min(fields["Q"].values), -1, 0.1);
  const Real strongest = square(0.17) * square(2 * pi) / mesh.cell_count() * 2;  // sqrt(2 S:S) = 2 |cos x cos y|
  EXPECT_NEAR(std::ranges::max(fields["eddy_viscosity"].values), strongest, 0.4 * strongest);
}

}  // namespace
}  // namespace eddyline
