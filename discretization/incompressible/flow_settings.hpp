/// Everything that defines an incompressible flow but its mesh. Pressure is kept over the density, or over that of the
/// liquid, in m^2/s^2.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/math/tensor.hpp"
#include "kernels/solvers/solver_settings.hpp"

namespace eddyline {

/// A vector given by position and time. The two flags spare evaluations.
struct VectorFunction {
  std::function<Vec3(const Vec3& x, Real t)> at = [](const Vec3& /*x*/, Real /*t*/) { return Vec3{}; };
  bool varies_in_space = false;
  bool varies_in_time = false;
};

/// A region at a time: where the function is negative.
struct MovingRegion {
  std::function<Real(const Vec3& x, Real t)> at = [](const Vec3& /*x*/, Real /*t*/) { return 1.0; };
  bool varies_in_time = false;
};

enum class BoundaryType { wall, slip, inflow, outflow };

struct BoundaryCondition {
  BoundaryType type = BoundaryType::wall;
  VectorFunction velocity;  ///< Of a wall or an inflow.
  MovingRegion liquid;      ///< Where an inflow brings liquid, and not gas.
  Real contact_angle = 90;  ///< In degrees, through the liquid.
};

struct Phase {
  Real density = 1;
  Real viscosity = 0;  ///< Kinematic.
};

struct TwoPhaseSettings {
  Phase liquid;
  Phase gas;
  Real surface_tension = 0;  ///< In N/m.
  Vec3 gravity{};
  MovingRegion initial_liquid;
};

enum class EddyModel { none, wale, smagorinsky, vreman };

/// The constant that a model has unless one is given.
constexpr Real default_constant(EddyModel model) {
  switch (model) {
    case EddyModel::wale: return 0.325;
    case EddyModel::smagorinsky: return 0.17;
    case EddyModel::vreman: return 0.07;
    case EddyModel::none: break;
  }
  return 0;
}

enum class TimeScheme {
  rk4,  ///< Classical Runge-Kutta with one pressure solve a step.
  rk3,  ///< Low-storage Runge-Kutta, projected at each of its three stages.
  ab2   ///< Adams-Bashforth.
};

/// See `FlowSettings::pressure_tolerance`.
constexpr Real default_pressure_tolerance = 1e-6;

struct FlowSettings {
  Real viscosity = 0;                      ///< Kinematic, in m^2/s.
  VectorFunction force;                    ///< Per unit mass.
  std::optional<TwoPhaseSettings> phases;  ///< On blocks. They take the place of the two above, and of the scheme.
  VectorFunction initial_velocity;
  /// One for each of the mesh's boundaries. Those of periodic faces are not used.
  std::vector<BoundaryCondition> boundaries;

  EddyModel eddy_model = EddyModel::none;
  std::optional<Real> eddy_constant;

  TimeScheme scheme = TimeScheme::rk4;
  /// The Courant number of the automatic step. The default is the scheme's own: 1.4, 1.5 and 0.25.
  std::optional<Real> cfl;
  /// The time, in s, that couples face fluxes to the pressure and so damps its checkerboard. The default is dt / 4.
  std::optional<Real> damping_time;

  SolverSettings pressure_solver;
  /// A solve ends when the cells' net outflow is this share of the flow through them, both per unit of area and as
  /// the root mean square over the cells.
  Real pressure_tolerance = default_pressure_tolerance;
};

}  // namespace eddyline
