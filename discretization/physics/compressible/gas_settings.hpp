/// What defines a compressible flow. The magnetic field is in units in which its pressure is B^2 / 2.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "discretization/input/functions.hpp"

namespace eddyline {

struct BoundaryCondition;
struct GridKind;

/// The primitive variables.
struct GasValues {
  Real density = 1;
  Vec3 velocity{};
  Real pressure = 1;
  Vec3 magnetic_field{};
};

enum class GasScheme { muscl, mood };
enum class Limiter { minmod, mc };
enum class RiemannSolver { hllc, hll, rusanov, hlld };

struct GasSettings {
  Real gamma = 1.4;
  GasScheme scheme = GasScheme::muscl;
  int degree = 2;  ///< Of MOOD's polynomials.
  Limiter limiter = Limiter::mc;
  RiemannSolver flux = RiemannSolver::hllc;
  Vec3 gravity{};

  /// Without the magnetic field, which is the sum of the next two. Either of those may be left empty.
  std::function<GasValues(const Vec3& x)> initial;
  std::function<Vec3(const Vec3& x)> magnetic_field;
  std::function<Vec3(const Vec3& x)> vector_potential;

  bool is_magnetic() const { return magnetic_field || vector_potential; }

  static std::vector<TableKeys> keys();
  static GasSettings read(const Tables& tables, const GridKind& grid);
  /// Adds the gas that an inflow brings. The condition is empty if the boundary is periodic.
  void read_boundary(const Section& boundary, std::optional<BoundaryCondition>& condition) const;
};

}  // namespace eddyline
