/// Bounds on the values of formulas.
#include <gtest/gtest.h>

#include <cmath>

#include "core/math/random.hpp"
#include "discretization/input/formula.hpp"

namespace eddyline {
namespace {

TEST(FormulaRange, HoldsEveryValueAndIsUnknownWhereOneIsNotFinite) {
  std::vector<std::string> texts{"x + y*z",
                                 "x/y",
                                 "-x^2 - y^3",
                                 "x^4*y^5",
                                 "x^-2",
                                 "x^-3",
                                 "x^y",
                                 "x^0.3",
                                 "atan2(x, y)",
                                 "min(x, y) - max(y, z)",
                                 "x < y ? sqrt(z) : x*x",
                                 "(x <= y && z > 0) + 2*(x >= z || y < 0)",
                                 "(rint(x) == 1) - (rint(y) != 0)",
                                 "sin(3*x)*cos(y + z)"};
  for (const char* name : {"sqrt", "abs",  "sign", "rint", "exp",  "log",  "log2", "log10", "sin",   "cos",
                           "tan",  "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh"})
    texts.push_back(std::string(name) + "(x)");
  for (const std::string& text : texts) {
    const Formula formula(text, Variables::space, {});
    int tight = 0;
    std::uint64_t draw = 0;
    const auto random_vector = [&] {
      return Vec3{random_number(1, ++draw), random_number(2, draw), random_number(3, draw)};
    };
    for (int box = 0; box < 400; ++box) {
      const Vec3 centre = 4 * random_vector();
      const Real half = box % 2 == 0 ? 1e-3 : 2 * std::abs(random_vector()[0]);
      const Interval range = formula.range_in(centre - Vec3{half, half, half}, centre + Vec3{half, half, half});
      tight += range.upper - range.lower < 0.1 ? 1 : 0;
      for (int point = 0; point < 20 && range.is_known(); ++point) {
        const Real value = formula(centre + half * random_vector());
        ASSERT_TRUE(range.lower <= value && value <= range.upper) << text << " is " << value << " in box " << box;
      }
    }
    EXPECT_GT(tight, 20) << text;  // Of 200 small boxes, a quarter lie where asin has values.
  }
}

}  // namespace
}  // namespace eddyline
