/// Lid-driven cavities at Re 1000: the square against Botella and Peyret (Comput. Fluids 27, 1998), and the cube
/// against Albensoeder and Kuhlmann (J. Comput. Phys. 206, 2005).
#include <gtest/gtest.h>

#include "tests/support/flows.hpp"
#include "tests/validation/case_run.hpp"
#include "tests/validation/curves.hpp"

namespace eddyline {
namespace {

struct Station {
  Real position;
  Real velocity;
};

/// With the lid moving towards +x: u along x = 1/2, and v along y = 1/2.
const std::vector<Station> published_u{
    {0.0547, -0.1812881}, {0.0625, -0.2023300}, {0.0703, -0.2228955}, {0.1016, -0.3004561}, {0.1719, -0.3885691},
    {0.2813, -0.2803696}, {0.4531, -0.1081999}, {0.5000, -0.0620561}, {0.6172, 0.0570178},  {0.7344, 0.1886747},
    {0.8516, 0.3372212},  {0.9531, 0.4723329},  {0.9609, 0.5169277},  {0.9688, 0.5808359},  {0.9766, 0.6644227}};
const std::vector<Station> published_v{
    {0.0625, 0.2807056},  {0.0703, 0.2962703},  {0.0781, 0.3099097},  {0.0938, 0.3330442},  {0.1563, 0.3769189},
    {0.2266, 0.3339924},  {0.2344, 0.3253592},  {0.5000, 0.0257995},  {0.8047, -0.3202137}, {0.8594, -0.4264545},
    {0.9063, -0.5264392}, {0.9453, -0.4103754}, {0.9531, -0.3553213}, {0.9609, -0.2936869}, {0.9688, -0.2279225}};

TEST(Cavity, MatchesThePublishedVelocitiesOn128By128Cells) {
  const Mesh mesh = make_box({.dimension = 2, .cells = {128, 128, 1}});
  FlowSettings settings = walled(mesh, 1e-3);
  settings.boundaries[boundary_named(mesh, "ymax")].velocity = uniform({1, 0, 0});
  std::vector<Vec3> points;
  points.reserve(published_u.size() + published_v.size());
  for (const Station& station : published_u) points.push_back({0.5, station.position, 0});
  for (const Station& station : published_v) points.push_back({station.position, 0.5, 0});

  const std::unique_ptr<Device> device = open_device(DeviceKind::cpu);
  settings.numerics.precision = chosen_precision();
  Trial trial(*device, Communicator::world(), mesh, settings, points);
  trial->start();
  trial.run_to(80);

  const std::vector<ProbeValue> values = trial.sample_probes();
  auto value = values.begin();
  Real worst = 0;
  for (const Station& station : published_u)
    worst = std::max(worst, std::abs((value++)->velocity[0] - station.velocity));
  for (const Station& station : published_v)
    worst = std::max(worst, std::abs((value++)->velocity[1] - station.velocity));
  Entry("Cavity, square", Size::cpu, mesh.cell_count()).at_most("Velocity, largest difference", worst, 0.01);
}

using CubicCavity = PublishedCase;

TEST_F(CubicCavity, VelocitiesOnTheCentreLines) {
  CaseRun run("Cavity, cubic", chosen_size(), "tests/validation/cubic-cavity.toml",
              chosen_size() == Size::gpu ? Words{"mesh.cells=[80, 80, 80]"} : Words{});
  report::Chart chart{
      "Cubic cavity: u against y, and v against x", "y or x", {run.profile("upward", "u"), run.profile("across", "v")}};
  const char* authors = "Albensoeder and Kuhlmann 2005";
  chart.references = {{published("cavity3d/albensoeder2005_re1000_u.csv", "y", "u", authors), 0},
                      {published("cavity3d/albensoeder2005_re1000_v.csv", "x", "v", authors), 1}};
  Real worst = 0;
  for (const report::Reference& theirs : chart.references) {
    // The first and the last point are the walls.
    for (std::size_t i = 1; i + 1 < theirs.x.size(); ++i)
      raise_to(std::abs(value_at(chart.curves[theirs.of], theirs.x[i]) - theirs.y[i]), worst);
  }
  run.entry().at_most("Velocity, largest difference", worst, 0.01);
  run.entry().plot("cavity-cubic", chart);
}

}  // namespace
}  // namespace eddyline
