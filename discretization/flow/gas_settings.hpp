/// What defines a compressible flow. The magnetic field is in units in which its pressure is B^2 / 2.
#pragma once

#include <functional>

#include "core/math/tensor.hpp"

namespace eddyline {

struct GasValues {
  Real density = 1;
  Vec3 velocity{};
  Real pressure = 1;
  Vec3 magnetic_field{};
};

struct GasFunction {
  std::function<GasValues(const Vec3& x, Real t)> at;
  bool varies_in_time = false;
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

  GasFunction initial;  ///< Without the magnetic field, which is the sum of the next two. Either may be left empty.
  std::function<Vec3(const Vec3& x)> magnetic_field;
  std::function<Vec3(const Vec3& x)> vector_potential;

  bool is_magnetic() const { return magnetic_field || vector_potential; }
};

}  // namespace eddyline
