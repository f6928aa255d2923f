/// The properties for which Nicoud and others (2011) designed the sigma model.

#include <gtest/gtest.h>

#include <Eigen/SVD>

#include "core/math/random.hpp"
#include "discretization/subgrid/models/sigma.hpp"

namespace eddyline {
namespace {

using Gradient3 = Tensor<Real, 3>;

Gradient3 random_gradient(int seed) {
  Gradient3 g;
  for (int k = 0; k < 9; ++k) g[k / 3][k % 3] = random_number(seed, k);
  return g;
}

Gradient3 diagonal(Real a, Real b, Real c) { return {Vec3{a, 0, 0}, Vec3{0, b, 0}, Vec3{0, 0, c}}; }

/// A root of round-off remains where two singular values are equal.
constexpr Real at_a_double_root = 1e-7;

TEST(SigmaModel, EqualsItsDefinitionByASingularValueDecomposition) {
  for (int seed = 0; seed < 2000; ++seed) {
    const Real scale = std::pow(10.0, seed % 13 - 6);
    const Gradient3 g = scale * random_gradient(seed);
    Eigen::Matrix3d matrix;
    for (int k = 0; k < 9; ++k) matrix(k / 3, k % 3) = g[k / 3][k % 3];
    const Eigen::Vector3d s = matrix.jacobiSvd().singularValues();
    const Real expected = square(1.5 * 0.5) * s[2] * (s[0] - s[1]) * (s[1] - s[2]) / square(s[0]);
    ASSERT_NEAR(Sigma{}(g, 0.5), expected, 1e-11 * scale) << seed;
  }
}

TEST(SigmaModel, VanishesWhereNoSubgridScalesAreExpected) {
  const Sigma model{1};
  EXPECT_NEAR(model(diagonal(3, -2, -1), 1.0), 1.0 / 9, 1e-14);
  EXPECT_EQ(model(Gradient3{}, 1.0), 0);
  EXPECT_EQ(model(Gradient3{Vec3{0, 5, 0}, Vec3{}, Vec3{}}, 1.0), 0);                  // Shear.
  EXPECT_EQ(model(Gradient3{Vec3{0, -3, 0}, Vec3{3, 0, 0}, Vec3{}}, 1.0), 0);          // Rotation.
  EXPECT_EQ(model(Gradient3{Vec3{1, 2, 0}, Vec3{-4, -1, 0}, Vec3{2, 7, 0}}, 1.0), 0);  // No change along z.
  EXPECT_NEAR(model(diagonal(2, -1, -1), 1.0), 0, at_a_double_root);
  EXPECT_NEAR(model(diagonal(2, 2, -1), 1.0), 0, at_a_double_root);
  EXPECT_NEAR(model(diagonal(1, 1, 1), 1.0), 0, at_a_double_root);
}

/// Beside a wall at y = 0, u and w grow as y, and v as y^2. The next term changes the order by about y.
TEST(SigmaModel, GrowsAsTheCubeOfTheDistanceFromAWall) {
  const auto at = [](Real y) {
    return Sigma{}(
        Gradient3{Vec3{0.7 * y, 5, -0.4 * y}, Vec3{0.9 * y * y, -1.5 * y, 0.3 * y * y}, Vec3{0.2 * y, 1, 0.8 * y}},
        1.0);
  };
  for (const Real y : {1e-2, 1e-4, 1e-6}) EXPECT_NEAR(std::log2(at(y) / at(y / 2)), 3, 2 * y) << y;
}

}  // namespace

}  // namespace eddyline
