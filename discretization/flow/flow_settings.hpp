/// Everything that defines an incompressible flow but its mesh. Pressure is kept over the density, or over that of the
/// liquid, in m^2/s^2.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/math/tensor.hpp"
#include "discretization/flow/gas_settings.hpp"
#include "kernels/krylov/solver_settings.hpp"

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

/// A number given by position. It may be left empty.
using ScalarFunction = std::function<Real(const Vec3& x)>;

/// A field of random eddies.
struct Eddies {
  Real length = 1;  ///< The wavelength of the largest.
  std::uint64_t seed = 0;
};

struct Perturbation {
  ScalarFunction size;  ///< The root mean square of each component.
  Eddies eddies;
};

struct Fluctuation {
  VectorFunction size;  ///< The root mean square of each component.
  Eddies eddies;
};

/// What a boundary may have with one phase.
struct BoundaryOptions {
  bool has_wall_model = false;
  std::optional<Fluctuation> fluctuation;  ///< Of an inflow.
  ScalarFunction scalar;                   ///< Its value.
  ScalarFunction scalar_flux;              ///< Into the fluid, per unit of area. With neither, it is zero.

  GasFunction gas;  ///< What a compressible inflow brings.

  bool drives_scalar() const { return scalar || scalar_flux; }
};

enum class BoundaryType { wall, slip, inflow, outflow };

struct BoundaryCondition {
  BoundaryType type = BoundaryType::wall;
  VectorFunction velocity;  ///< Of a wall or an inflow.
  MovingRegion liquid;      ///< Where an inflow brings liquid, and not gas.
  Real contact_angle = 90;  ///< In degrees, through the liquid.
  BoundaryOptions options;
};

inline bool has_outflow(const std::vector<BoundaryCondition>& conditions) {
  return std::ranges::count(conditions, BoundaryType::outflow, &BoundaryCondition::type) > 0;
}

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

/// A temperature, or anything else that the flow carries.
struct ScalarSettings {
  Real diffusivity = 1;
  Real turbulent_prandtl = 0.85;
  Vec3 buoyancy{};  ///< The acceleration for each unit above `reference`.
  Real reference = 0;
  ScalarFunction initial;
  ScalarFunction source;
};

struct StatisticsSettings {
  Real start = 0;
  long every = 1;  ///< The steps between two samples.
  std::array<bool, 3> homogeneous{};
};

/// Evenly spaced points, with both ends.
struct Line {
  std::string name;
  Vec3 from{};
  Vec3 to{};
  int points = 2;
};

enum class EddyModel { none, wale, smagorinsky, vreman, dynamic };

/// The constant that a model has unless one is given.
constexpr Real default_constant(EddyModel model) {
  switch (model) {
    case EddyModel::wale: return 0.325;
    case EddyModel::smagorinsky: return 0.17;
    case EddyModel::vreman: return 0.07;
    case EddyModel::dynamic:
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

  std::optional<Perturbation> perturbation;  ///< Of the initial velocity.
  std::optional<GasSettings> compressible;   ///< If so, only `boundaries` and `cfl` apply besides.

  // The rest is for one phase only.
  std::optional<Vec3> bulk_velocity;  ///< A uniform force along it holds the mean velocity's part along it.
  Real upwind = 0;                    ///< The largest share of upwind differences in convection.
  bool has_budget = false;
  std::optional<ScalarSettings> scalar;
  std::optional<StatisticsSettings> statistics;
  std::vector<Line> lines;

  bool has_buoyancy() const { return scalar && norm(scalar->buoyancy) > 0; }
};

}  // namespace eddyline
