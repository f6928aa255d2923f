/// report.html, as a file and in a browser.

#include "drivers/report/plots.hpp"
#include "tests/drivers/channel.hpp"

namespace eddyline::report {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Opens out/report.html in a frame, and writes down what the browser has made of it.
constexpr std::string_view inspector = R"html(<!DOCTYPE html><meta charset="utf-8"><pre></pre>
<iframe src="out/report.html" width="400" height="600"></iframe>
<script>
onload = () => {
  const page = frames[0].document;
  const all = selector => [...page.querySelectorAll(selector)];
  const picture = page.querySelector('img[alt=speed]');
  const canvas = Object.assign(document.createElement('canvas'), {width: 200, height: 100}).getContext('2d');
  canvas.drawImage(picture, 0, 0, 200, 100);
  const green = (x, y) => canvas.getImageData(x, y, 1, 1).data[1];
  const seen = {
    heading: page.querySelector('h1').textContent,
    sections: all('nav a').map(link => page.querySelector(link.hash + ' h2').textContent),
    series: all('#statistics td:first-child').map(cell => cell.textContent),
    settings: page.querySelector('#settings').textContent,
    legends: all('.chart text').map(text => text.textContent),
    foreign: all('script, u, link, [onerror], [src]:not([src^="data:"]), [href]:not([href^="#"])').length,
    broken: all('img').filter(image => !image.naturalWidth).length +
            all('.curve').filter(curve => !(curve.getBBox().width > 0)).length,
    points: all('#profiles svg svg circle').map(point => point.cy.baseVal.value),
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    greens: [green(190, 98), green(190, 50), green(50, 70)]};
  document.querySelector('pre').textContent = [...new TextEncoder().encode(JSON.stringify(seen))].join(' ');
};
</script>)html";

TEST_F(Channel, ShowsItsReportInABrowser) {
  if (run_command(path(""), {"sh", "-c", "command -v chromium"}).status != 0) GTEST_SKIP() << "it needs chromium";
  const std::string hostile = "<u>&amp;\"é<img src=x onerror=f()>";
  std::filesystem::rename(path("channel.toml"), path("<u>case.toml"));
  ASSERT_TRUE(ends(program({"run", "<u>case.toml", "--output", "out", "--set", "time={end=0.4, step=0.005}", "--set",
                            "mesh={kind='blocks', lower=[0, 0], upper=[2, 1], cells=[32, 16]}", "--set",
                            "solid.rod.inside=(x - 0.5)^2 + (y - 0.3)^2 - 0.02", "--set",
                            "probes={'" + hostile + "' = [1.5, 0.5]}"}),
                   0));
  scratch().write("out/profiles/<u>line.csv", "y,u,v,uu,<u>more\n0,0,0,0,1\n0.5,1.5,0,0.1,2\n1,0,0,0,3\n");
  scratch().write("<u>theirs.csv", "\xEF\xBB\xBFY (m);U (m/s)\r\n0,25;0,75\r\n0,5;1,5\r\n");
  ASSERT_TRUE(ends(program({"report", "out", "--reference", "<u>theirs.csv"}), 0));
  std::filesystem::remove_all(path("out/slices"));

  Words browser{"chromium",
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-sync",
                "--disable-background-networking",
                "--disable-component-update",
                "--allow-file-access-from-files",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                "--user-data-dir=" + path("browser").string(),
                "--dump-dom"};
  if (geteuid() == 0) browser.emplace_back("--no-sandbox");
  const Outcome outcome =
      run_command(path(""), browser + Words{"file://" + scratch().write("inspector.html", inspector).string()});
  ASSERT_THAT(outcome.out, testing::ContainsRegex("<pre>[0-9]")) << outcome;
  std::istringstream codes(outcome.out.substr(outcome.out.find("<pre>") + 5));
  std::string text;
  for (int code = 0; codes >> code;) text += static_cast<char>(code);
  const nlohmann::json seen = nlohmann::json::parse(text);

  EXPECT_EQ(seen.at("heading"), "<u>case.tomlfinished");
  EXPECT_EQ(seen.at("sections"),
            (Words{"Statistics", "Slices", "Profiles", "History", "Settings", "Wall time", "Kernels"}));
  EXPECT_THAT(seen.at("series").get<Words>(), testing::IsSupersetOf(Words{"walls.cd", hostile + ".u"}));
  EXPECT_THAT(seen.at("settings").get<std::string>(), HasSubstr("viscosity = 0.02"));
  EXPECT_THAT(seen.at("legends").get<Words>(),
              testing::IsSupersetOf(Words{hostile + ".p", "<u>more", "<u>theirs: U (m/s)", "kinetic_energy"}));
  for (const char* count : {"foreign", "broken", "overflow"}) EXPECT_EQ(seen.at(count), 0) << count;
  // The plot is 210 high, and has a margin of 6% around the velocities from 0 to 1.5.
  EXPECT_THAT(seen.at("points").get<std::vector<Real>>(),
              testing::Pointwise(testing::DoubleNear(0.1), {105.0, 210 * 0.06 / 1.12}));
  // Dark at the wall, light in the middle, and grey in the rod, which lies below the middle.
  EXPECT_THAT(seen.at("greens").get<std::vector<int>>(), ElementsAre(testing::Lt(90), testing::Gt(170), 0xa1));
}

TEST_F(Channel, ReportsOnARunThatStoppedFailedOrWasKilled) {
  const auto page = [&] { return read_text(path("out/report.html")); };
  ASSERT_TRUE(ends(run("out", stop_early), 0, "out/report.html"));
  EXPECT_THAT(page(), testing::AllOf(HasSubstr("stopped by max_steps"), HasSubstr("data:image/png")));
  const std::string of_run = page();
  ASSERT_TRUE(ends(program({"report", "out"}), 0));
  EXPECT_TRUE(page() == of_run);
  EXPECT_TRUE(ends(program({"report", "out", "--reference", "absent.csv"}), 2, "absent.csv: error"));
  EXPECT_TRUE(page() == of_run);

  ASSERT_TRUE(
      ends(run("out", {"--restart", "--set", "time={end=1e4, step=2, scheme='rk4'}", "--set", "output={}"}), 3));
  EXPECT_THAT(page(), testing::AllOf(HasSubstr("class=\"error\""), HasSubstr("walls.cd")));

  scratch().write("out/summary.json", "{\"status\": ");
  EXPECT_TRUE(ends(program({"report", "out"}), 2, "summary.json: error"));
  std::filesystem::remove(path("out/summary.json"));
  std::ofstream(path("out/history.csv"), std::ios::app) << "99,1e";
  ASSERT_TRUE(ends(program({"report", "out"}), 0));
  EXPECT_THAT(page(), testing::AllOf(HasSubstr("unfinished"), HasSubstr("walls.cd")));
  EXPECT_TRUE(ends(program({"report", "channel.toml"}), 2, "output folder"));
}

TEST(References, FindTheirCurvesOrSayWhyNot) {
  const Scratch scratch;
  scratch.write("history.csv", "step,time,car.cd,a.u,b.u,viscous_dissipation,subgrid_dissipation\n0,0,1,1,1,2,3\n");
  for (const char* file : {"profiles/near.csv", "profiles/far.csv"}) scratch.write(file, "z,u,uu\n0,1,2\n");
  const std::vector<Plots> ours = plot_results({scratch.path()}, analyse_history({scratch.path()}));
  EXPECT_THAT(ours.front().charts.back().curves.back().y, ElementsAre(5));
  const auto laid_over = [&](const char* file, const char* text) {
    std::vector<Plots> plots = ours;
    try {
      lay_over(scratch.write(file, text), plots);
    } catch (const InputError& error) {
      return error.describe();
    }
    std::string curves;
    for (const Plots& of_file : plots) {
      for (const Chart& chart : of_file.charts) {
        for (const Reference& reference : chart.references)
          curves += of_file.profile + ":" + chart.curves[reference.of].label + " ";
      }
    }
    return curves;
  };
  EXPECT_EQ(laid_over("r.csv", "source,t [s],Cd,b.u,dissipation,other\nPIV,0,1,2,3,4\n"), ":car.cd :b.u :dissipation ");
  EXPECT_EQ(laid_over("r.csv", "cd\n0.299\n"), ":car.cd ");
  EXPECT_EQ(laid_over("r.csv", "far.uu,z\n1,2\n"), "far:uu ");
  EXPECT_EQ(laid_over("near.csv", "z,u\n1,2\n"), "near:u ");
  EXPECT_THAT(laid_over("r.csv", "z,u\n1,2\n"), HasSubstr("one of: far.u, near.u"));
  EXPECT_THAT(laid_over("r.csv", "y,u\n1,2\n2,3\n"), HasSubstr("no column is the time"));
  EXPECT_THAT(laid_over("r.csv", "time,cat.cd\n1,2\n"), HasSubstr("did you mean 'car.cd'"));
  EXPECT_THAT(laid_over("r.csv", "time,cd\n"), HasSubstr("no numbers"));
}

TEST(Chart, KeepsOnePeakAmongManyPointsInLittleSpace) {
  Curve curve;
  for (int i = 0; i < 200'000; ++i) {
    curve.x.push_back(i);
    curve.y.push_back(i == 123'457 ? 1 : 0);
  }
  const std::string svg = to_svg({.curves = {curve}});
  EXPECT_LT(svg.size(), 20'000);
  EXPECT_THAT(svg, testing::ContainsRegex("L269.1 11.[23]L"));  // 436 * 0.6173, and the margin of 6%.
}

}  // namespace
}  // namespace eddyline::report
