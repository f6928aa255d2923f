/// The plane channels of Moser, Kim and Mansour (Phys. Fluids 11, 1999), at their flow rates.
#include "tests/validation/case_run.hpp"
#include "tests/validation/curves.hpp"

namespace eddyline {
namespace {

class Channel : public PublishedCase {
 protected:
  static constexpr Real start = 100;  ///< Of the example's statistics.

  /// The force that drives the flow balances the shear on both walls, and the half height is one.
  static Real friction_velocity(const CaseRun& run) {
    return std::sqrt(mean_from(run.history("driving_force"), start));
  }

  /// The mean of both halves, against the distance from the wall.
  static report::Curve half_profile(const CaseRun& run, const char* column, Real unit) {
    const report::Curve whole = run.profile("mean", column);
    report::Curve half{"Eddyline"};
    for (std::size_t i = 0; i < whole.x.size() / 2; ++i) {
      half.x.push_back(whole.x[i]);
      half.y.push_back((whole.y[i] + whole.y[whole.y.size() - 1 - i]) / (2 * unit));
    }
    return half;
  }

  static report::Curve simulated(const std::string& file, const char* column) {
    return published("channel/" + file, "y_over_h", column, "Moser, Kim and Mansour 1999");
  }

  static report::Curve root_of(report::Curve curve) {
    for (Real& y : curve.y) y = std::sqrt(y);
    return curve;
  }
};

TEST_F(Channel, WithResolvedWalls) {
  Words changes{"output.budget=true"};
  if (chosen_size() == Size::gpu) changes = changes + Words{"mesh.cells=[96, 80, 96]", "time.end=800"};
  CaseRun run("Channel, Re_τ 180", chosen_size(), "examples/channel.toml", changes);
  const Real u_tau = friction_velocity(run);
  const report::Curve mean = half_profile(run, "u", u_tau);
  const report::Curve rms = root_of(half_profile(run, "uu", u_tau * u_tau));
  const report::Curve their_mean = simulated("mkm1999_retau180.csv", "U_plus");
  const report::Curve their_rms = root_of(simulated("mkm1999_retau180.csv", "uu_plus"));
  run.entry().at_most("Mean U⁺, largest deviation", 100 * largest_deviation(mean, their_mean), 3, "%");
  run.entry().compare("Peak of u_rms⁺", std::ranges::max(rms.y), std::ranges::max(their_rms.y), 0.1);
  const Real numerical = mean_from(run.history("numerical_dissipation"), start);
  run.entry().at_most("Numerical share of the dissipation",
                      100 * numerical / mean_from(run.history("power_input"), start), 10, "%");
  run.entry().plot("channel-180-mean", {"Channel, Re_τ 180: mean U⁺", "y / h", {mean}, {{their_mean}}});
  run.entry().plot("channel-180-rms", {"Channel, Re_τ 180: u_rms⁺", "y / h", {rms}, {{their_rms}}});
}

TEST_F(Channel, WithTheWallModel) {
  const std::string cells = chosen_size() == Size::gpu ? "[96, 48, 72]" : "[64, 32, 48]";
  CaseRun run("Channel, Re_τ 590, wall model", chosen_size(), "examples/channel.toml",
              {"fluid.viscosity=2/21907", "boundary.default.wall_model=true",
               "mesh={kind='blocks', lower=[0, 0, 0], upper=['2*pi', 2, 'pi'], periodic=['x', 'z']}",
               "mesh.cells=" + cells, chosen_size() == Size::gpu ? "time.end=800" : "time.end=400"});
  const Real u_tau = friction_velocity(run);
  run.entry().compare("Bulk U⁺", mean_from(run.history("bulk_velocity"), start) / u_tau, 18.65, 0.05);
  run.entry().plot("channel-590-mean", {"Channel, Re_τ 590, wall model: mean U⁺",
                                        "y / h",
                                        {half_profile(run, "u", u_tau)},
                                        {{simulated("mkm1999_retau590.csv", "U_plus")}}});
}

}  // namespace
}  // namespace eddyline
