/// Flows that the default models and schemes have to get right.

#include <vtkCellData.h>
#include <vtkDataArray.h>
#include <complex>
#include <numbers>
#include "drivers/report/table.hpp"
#include "tests/drivers/channel.hpp"
#include "tests/drivers/read_fields.hpp"

namespace eddyline {
namespace {

using Defaults = Channel;

/// Of the Fourier modes of a periodic cube of 32^3 cells that lie within the largest sphere.
Real resolved_energy(vtkUnstructuredGrid& grid) {
  constexpr int n = 32;
  constexpr Real two_pi = 2 * std::numbers::pi;
  const auto wavenumber = [](int mode, int stride) { return (mode / stride + n / 2) % n - n / 2; };
  const Real width = grid.GetBounds()[1] / n;
  Real energy = 0;
  for (int component = 0; component < 3; ++component) {
    std::vector<std::complex<Real>> u(grid.GetNumberOfCells());
    for (vtkIdType cell = 0; cell < grid.GetNumberOfCells(); ++cell) {
      std::array<Real, 6> x{};
      grid.GetCellBounds(cell, x.data());
      u[std::lround(x[0] / width) + n * (std::lround(x[2] / width) + n * std::lround(x[4] / width))] =
          grid.GetCellData()->GetArray("velocity")->GetComponent(cell, component);
    }
    for (const int stride : {1, n, n * n}) {
      std::vector<std::complex<Real>> modes(u.size());
      for (int mode = 0; mode < n * n * n; ++mode) {
        const int k = mode / stride % n;
        for (int j = 0; j < n; ++j) modes[mode] += u[mode + (j - k) * stride] * std::polar(1.0 / n, two_pi * j * k / n);
      }
      u = modes;
    }
    for (int mode = 0; mode < n * n * n; ++mode) {
      if (std::hypot(wavenumber(mode, 1), wavenumber(mode, n), wavenumber(mode, n * n)) < 15.5)
        energy += std::norm(u[mode]) / 2;
    }
  }
  return energy;
}

TEST_F(Defaults, DecayGridTurbulenceAsMeasured) {
  constexpr Real measured = 0.00829;  // The spectrum of the last station, summed over the shells from 2 to 15.
  const auto energy_with = [&](const std::string& turbulence) {
    const Words run{"run", source_folder() / "tests/drivers/les/decaying-turbulence.toml", "--output", "out"};
    EXPECT_TRUE(ends(program(run + setting({"turbulence=" + turbulence})), 0));
    return resolved_energy(*read_last_grid(path("out"))) / measured;
  };
  for (const std::string model : {"wale", "dynamic", "vreman", "sigma", "smagorinsky"})
    EXPECT_NEAR(energy_with("{model='" + model + "'}"), 1, 0.15) << model;
  EXPECT_GT(energy_with("{model='wale', constant=0.325}"), 1.25);
}

/// The line ends at a change of level. A two-cell wave of amplitude a has a fourth difference of 16 a.
TEST_F(Defaults, LeaveNoTwoCellWaveAheadOfAChangeOfLevel) {
  scratch().write("cylinder.toml", R"toml(
    mesh = {kind = "blocks", lower = [-4, -4], upper = [8, 4], cells = [48, 32]}
    solid.c.inside = "x^2 + y^2 - 0.25"
    refine.w = {level = 2, lower = [-1, -1], upper = [2, 1]}
    fluid.viscosity = "1/3000"
    initial.velocity = [1, "0.1*exp(-(x-1)^2-y^2)"]
    boundary = {xmin = {type = "inflow", velocity = [1, 0]}, xmax.type = "outflow", default.type = "slip"}
    time.end = 20
    line.ahead = {from = [-3.875, 0.125], to = [-2.125, 0.125], points = 8})toml");
  const Words downwards = setting(
      {"mesh={kind='blocks', lower=[-4, -8], upper=[4, 4], cells=[32, 48]}", "solid.c.inside='x^2 + y^2 - 0.16'",
       "refine.w={level=2, lower=[-1, -2], upper=[1, 1]}", "initial.velocity=['0.1*exp(-(y+1)^2-x^2)', -1]",
       "boundary={ymax={type='inflow', velocity=[0, -1]}, ymin.type='outflow', default.type='slip'}",
       "line.ahead={from=[0.125, 3.875], to=[0.125, 2.125], points=8}"});
  const auto wave_with = [&](const Words& options, const char* column, int ranks = 1) {
    EXPECT_TRUE(ends(program(Words{"run", "cylinder.toml", "--output", "out"} + options, ranks), 0));
    const std::vector<Real> u = report::read_table(path("out/profiles/ahead.csv")).numbers(column);
    Real largest = 0;
    for (std::size_t i = 2; i + 2 < u.size(); ++i)
      largest = std::max(largest, std::abs(u[i - 2] - 4 * u[i - 1] + 6 * u[i] - 4 * u[i + 1] + u[i + 2]) / 16);
    return largest;
  };
  EXPECT_LT(wave_with({}, "u"), 1e-3);
  EXPECT_LT(wave_with(downwards, "v", 2), 1e-3);
  EXPECT_GT(wave_with(setting({"turbulence.filter=0"}), "u"), 3e-3);
}

}  // namespace
}  // namespace eddyline
