/// Schaefer and Turek's cylinder in a channel (Notes Numer. Fluid Mech. 52, 1996), against converged values.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstdlib>

#include "meshes/io/read_mesh.hpp"
#include "tests/support/files.hpp"
#include "tests/support/flows.hpp"
#include "tests/support/meshes.hpp"
#include "tests/validation/page.hpp"

namespace eddyline {
namespace {

constexpr Real diameter = 0.1;
constexpr Real height = 0.41;

class Cylinder : public testing::Test {
 protected:
  void SetUp() override {
    const Scratch scratch;
    scratch.write("cylinder.geo", read_text(source_folder() / "tests/validation/cylinder.geo"));
    ASSERT_EQ(std::system(fmt::format("gmsh -2 -v 1 '{}/cylinder.geo'", scratch.path().string()).c_str()), 0);
    mesh = read_mesh(scratch.path() / "cylinder.msh");
    ASSERT_NEAR(mesh.cell_count(), 12000, 1000);
  }

  Trial started(Real mean_speed) {
    FlowSettings settings = walled(mesh, 1e-3);
    const VectorFunction parabola =
        in_space([=](const Vec3& x) { return Vec3{6 * mean_speed * x[1] * (height - x[1]) / square(height)}; });
    settings.boundaries[boundary_named(mesh, "inlet")] = Inflow::condition(parabola);
    settings.boundaries[boundary_named(mesh, "outlet")] = Outflow::condition();
    settings.initial.velocity = parabola;
    settings.numerics.precision = chosen_precision();
    Trial trial(*device_, Communicator::world(), mesh, settings);
    trial->start();
    return trial;
  }

  Vec3 coefficients(Trial& trial, Real mean_speed) const {
    return trial->force_on(boundary_named(mesh, "cylinder")) / (0.5 * square(mean_speed) * diameter);
  }

  void check_steady_drag(const char* name) {
    Trial trial = started(0.2);
    trial.run_to(8);
    const Real drag = coefficients(trial, 0.2)[0];
    Entry(name, Size::cpu, mesh.cell_count()).compare("Drag coefficient", drag, 5.57953523, 0.005);
  }

  Mesh mesh;

 private:
  std::unique_ptr<Device> device_ = open_device(DeviceKind::cpu);
};

TEST_F(Cylinder, SteadyDragAtRe20) { check_steady_drag("Cylinder on triangles, Re 20"); }

TEST_F(Cylinder, SteadyDragAtRe20WithJitteredNodes) {
  jitter(mesh, 0.3, 1);
  check_steady_drag("Cylinder on triangles, Re 20, nodes moved");
}

TEST_F(Cylinder, StrouhalNumberAtRe100) {
  Trial trial = started(1);
  trial.run_to(6);
  std::vector<Real> rises;  // The times at which the lift turns positive.
  for (Real lift = coefficients(trial, 1)[1]; trial->clock().time < 8;) {
    trial.step();
    const Real before = std::exchange(lift, coefficients(trial, 1)[1]);
    if (before < 0 && lift >= 0) rises.push_back(trial->clock().time - trial->clock().dt * lift / (lift - before));
  }
  ASSERT_GE(rises.size(), 4);
  const Real strouhal = diameter * static_cast<Real>(rises.size() - 1) / (rises.back() - rises.front());
  Entry("Cylinder on triangles, Re 100", Size::cpu, mesh.cell_count())
      .compare("Strouhal number", strouhal, 0.301841, 0.02);
}

}  // namespace
}  // namespace eddyline
