/// The Ahmed body with a slant of 25 degrees, against the wind tunnel's drag and the wake of Lienhart and Becker (SAE
/// 2003-01-0656). A grid that suits a CPU is too coarse for its drag to have a limit.
#include <fmt/core.h>

#include "tests/validation/case_run.hpp"
#include "tests/validation/curves.hpp"

namespace eddyline {
namespace {

class Car : public PublishedCase {
 protected:
  static constexpr Real lengths_a_second = 40 / 1.044;
  static constexpr Real measured_drag = 0.299;
  static constexpr Real measured_lift = 0.345;

  static Real lengths_run(const CaseRun& run) { return lengths_a_second * run.summary().at("time").get<Real>(); }

  static void note_mean(const char* quantity, const report::Curve& series, Real measured, Entry& entry) {
    const report::SeriesStatistics found = statistics_of(series);
    entry.note(quantity, fmt::format("{:.3f} ± {:.3f}, {}", found.mean, found.half_width, to_string(found.state)),
               fmt::format("{}", measured));
  }

  static void judge_drag(CaseRun& run, Real tolerance) {
    const report::SeriesStatistics drag = statistics_of(run.history("car.cd"));
    run.entry().compare(fmt::format("Drag coefficient, {}", to_string(drag.state)), drag.mean, measured_drag, tolerance,
                        drag.half_width);
    run.entry().at_least("Body lengths after the transient", lengths_run(run) - lengths_a_second * drag.transient_end,
                         10);
  }

  static void plot_drag(const std::string& stem, const std::string& title, CaseRun& run) {
    report::Curve drag = run.history("car.cd");
    for (Real& time : drag.x) time *= lengths_a_second;
    const report::Reference measured{{"wind tunnel", {}, {measured_drag}}};
    run.entry().plot(stem, {title, "body lengths", {drag}, {measured}, true, statistics_of(drag)});
  }

  static void plot_wake(CaseRun& run) {
    const char* file = "ahmed_body/lienhart2003_slant25.csv";
    const report::Curve stations = published(file, "x_mm", "z_mm", "");
    const report::Curve speeds = published(file, "z_mm", "U", "");
    report::Chart chart{"Car on blocks: mean u on y = 0, in m/s", "z, m"};
    for (const auto& [line, x] : {std::pair("slant", -103), {"behind", 88}}) {
      report::Reference measured{{"Lienhart and Becker 2003"}, chart.curves.size()};
      for (std::size_t i = 0; i < stations.x.size(); ++i) {
        if (stations.x[i] != x) continue;
        measured.x.push_back(speeds.x[i] / 1000);
        measured.y.push_back(speeds.y[i]);
      }
      chart.references.push_back(measured);
      chart.curves.push_back(run.profile(line, "u"));
      chart.curves.back().label = fmt::format("x = {} mm", x);
    }
    run.entry().plot("car-blocks-wake", chart);
  }
};

TEST_F(Car, OnBlocks) {
  if (chosen_size() != Size::gpu) GTEST_SKIP() << "it needs the size for a GPU";
  CaseRun run("Car on blocks", Size::gpu, "examples/ahmed-blocks.toml", {});
  judge_drag(run, 0.05);
  note_mean("Lift coefficient", run.history("car.cl"), measured_lift, run.entry());
  plot_drag("car-blocks-drag", "Car on blocks: drag coefficient", run);
  plot_wake(run);
}

/// The fastback of Heft, Indinger and Adams (SAE 2012-01-0168), with turning wheels on a moving road.
/// With cells of that level at its surface. The wake keeps its grid.
void note_drivaer(int level) {
  const std::filesystem::path file = std::filesystem::absolute(shared_folder() / "real/drivaer/drivaer.toml");
  if (chosen_size() != Size::gpu || !std::filesystem::exists(file)) GTEST_SKIP() << "it needs a GPU, and " << file;
  const Words parts{"body", "front", "rear"};
  Words changes;
  for (const std::string& part : parts) {
    changes.push_back(fmt::format("forces.{0}={{boundary='{0}', velocity=16, area=2.16}}", part));
    changes.push_back(fmt::format("refine.{}.level={}", part, level));
  }
  CaseRun run(fmt::format("DrivAer, {} mm", 320 >> level), Size::gpu, file, changes);
  const auto drag_of = [&](const std::string& name) { return mean_from(run.history(name + ".cd"), 4 * 4.613 / 16); };
  run.entry().note("Drag coefficient",
                   fmt::format("{:.3f} ({:+.1f}%)", drag_of("car"), 100 * (drag_of("car") / 0.275 - 1)), "0.275");
  run.entry().note("Of the body, front wheels and rear wheels",
                   fmt::format("{:.3f}, {:.3f}, {:.3f}", drag_of("body"), drag_of("front"), drag_of("rear")));
}

TEST_F(Car, DrivAerAt20mm) { note_drivaer(4); }
TEST_F(Car, DrivAerAt10mm) { note_drivaer(5); }
TEST_F(Car, DrivAerAt5mm) { note_drivaer(6); }

/// EDDYLINE_CAR_MESH may name a mesh that `gmsh -3 examples/ahmed.geo` has made.
TEST_F(Car, OnPrismsAndTetrahedra) {
  if (chosen_size() != Size::gpu) GTEST_SKIP() << "it needs the size for a GPU";
  const Scratch scratch;
  const std::filesystem::path made = scratch.path() / "ahmed.msh";
  const std::filesystem::path mesh = std::filesystem::absolute(folder_from("EDDYLINE_CAR_MESH", made.c_str()));
  if (mesh == made) {
    const Outcome outcome =
        run_command(scratch.path(), {"gmsh", "-3", source_folder() / "examples/ahmed.geo", "-o", made}, 1200);
    ASSERT_EQ(outcome.status, 0) << outcome;
  }
  const Words changes{fmt::format("mesh.file='{}'", mesh.string())};
  CaseRun run("Car on prisms and tetrahedra", chosen_size(), "examples/ahmed.toml", changes);
  judge_drag(run, 0.2);
  note_mean("Lift coefficient", run.history("car.cl"), measured_lift, run.entry());
  plot_drag("car-mesh-drag", "Car on prisms and tetrahedra: drag coefficient", run);
}

}  // namespace
}  // namespace eddyline
