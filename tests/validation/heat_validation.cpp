/// The heated cavity of de Vahl Davis (Int. J. Numer. Meth. Fluids 3, 1983).
#include <fmt/core.h>

#include <array>

#include "tests/validation/case_run.hpp"

namespace eddyline {
namespace {

TEST(HeatedCavity, NusseltNumbers) {
  struct Heating {
    const char* power;
    Real rayleigh;
    int cells;
    Real end;  ///< By then the flow is steady.
    Real nusselt;
  };
  for (const auto& [power, rayleigh, cells, end, nusselt] : std::array<Heating, 4>{{{"³", 1e3, 32, 0.6, 1.118},
                                                                                    {"⁴", 1e4, 32, 0.5, 2.243},
                                                                                    {"⁵", 1e5, 48, 0.3, 4.519},
                                                                                    {"⁶", 1e6, 96, 0.2, 8.8}}}) {
    CaseRun run(fmt::format("Heated cavity, Ra 10{}", power), Size::cpu, "examples/heated-cavity.toml",
                {fmt::format("scalar.buoyancy=[0, {}]", 0.71 * rayleigh), fmt::format("mesh.cells=[{0}, {0}]", cells),
                 fmt::format("time.end={}", end)});
    run.entry().compare("Nusselt number", run.history("xmin.scalar_flux").y.back(), nusselt, 0.01);
    EXPECT_EQ(run.summary().at("statistics").at("xmin.scalar_flux").at("state"), "steady");
  }
}

}  // namespace
}  // namespace eddyline
